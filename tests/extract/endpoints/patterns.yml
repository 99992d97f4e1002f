# Each router's patterns. A row is a pattern, the paths that it answers, and some that it does not.
# `files` is the smallest program, with PATTERN for the pattern as a string literal. `truth` names
# the router that gave the same answers, or says that they come from its documentation.

express 4:
  truth: express 4
  files:
    package.json: '{"dependencies": {"express": "^4.21.0"}}'
    a.js: require('express')().get(PATTERN, handle)
  rows:
    - ['/users/:id', /users/7 /Users/7/, /users /users/7/x]
    - ['/users/:id?/avatar', /users/7/avatar /users/avatar, /users/7]
    - ['/users/:id(\d+)', /users/7, /users/me]
    - ['/:kind(cats|dogs)/all', /cats/all /dogs/all, /cows/all]
    - ['/:lang(en)/home', /en/home, /fr/home]
    - ['/flights/:from-:to', /flights/a-b, /flights/ab]
    - ['/files/:name.:ext?', /files/a.txt /files/a, /files]
    - ['/files/*', /files/a /files/a/b, /file/a]
    - ['/files*', /files /files2 /files/a/b, /file]
    - ['/files/*/edit', /files/a/edit /files/a/b/edit, /files/a/b]
    - ['/files/:path(*)', /files/a/b, /other/a]
    - ['/files/:path(.+)', /files/a/b, /files]
    - ['/files/*name', /files/a/b/name, /files/a/b]
    - ['/ab?cd', /abcd /acd, /ad]
    - ['/ab+cd', /abcd /abbbcd, /acd /axcd]
    - ['/ab(cd)?e', /abe /abcde, /abxe]
    - ['/jobs/:id\:cancel', '/jobs/7:cancel', /jobs/7]
    - ['/robots.txt', /robots.txt, /robotsxtxt]
express 5:
  truth: express 5
  files:
    package.json: '{"dependencies": {"express": "^5.1.0"}}'
    a.js: require('express')().get(PATTERN, handle)
  rows:
    - ['/files/:file{.:ext}', /files/a /files/a.txt, /files]
    - ['/users{/:id}/avatar', /users/avatar /users/7/avatar, /users/7]
    - ['/a{/:b{/:c}}', /a /a/1 /a/1/2, /a/1/2/3]
    - ['/user{s}', /user /users, /userx]
    - ['/files/*path', /files/a /files/a/b, /files]
    - ['/files{/*path}', /files /files/a/b, /file]
    - ['/{*splat}', / /a/b, '']
    - ['/files/*path/edit', /files/a/b/edit, /files/edit /files/a/b]
    - ['/jobs/:id\:cancel', '/jobs/7:cancel', /jobs/7]
    - ['/users/:"user id"', /users/7, /users]
express with a regular expression:
  truth: express 5
  files:
    a.js: require('express')().get(new RegExp(PATTERN), handle)
  rows:
    - ['^/commits/(\w+)(?:\.\.(\w+))?$', /commits/a /commits/a..b, /commits /commits/a/b]
    - ['^/(?:api|v1)/users/?$', /api/users /v1/users, /v2/users]
    - ['^/jobs:run$', '/jobs:run', /jobsx]
    - ['^/assets/.*\.js$', /assets/a/b.js, /assets/a.css]
koa:
  truth: '@koa/router 15'
  files:
    a.js: new (require('@koa/router'))().get(PATTERN, handle)
  rows:
    - ['/users{/:id}', /users /users/7, /users/7/x]
    - ['/files/*path', /files/a/b, /files]
koa before 14:
  truth: '@koa/router 12'
  files:
    a.js: new (require('@koa/router'))().get(PATTERN, handle)
  rows:
    - ['/users/:id?', /users /users/7, /users/7/x]
    - ['/users/:id(\d+)', /users/7, /users/me]
    - ['/files/:path*', /files /files/a/b, /file]
    - ['/files/:path+', /files/a/b, /files]
    - ['/files/(.*)', /files/a/b, /file/a]
    - ['/book{s}?', /book /books, /bookx]
hono:
  truth: hono 4
  files:
    a.js: new (require('hono').Hono)().get(PATTERN, handle)
  rows:
    - ['/animals/:type?', /animals /animals/cat, /Animals /animals/cat/x]
    - ['/posts/:date{[0-9]+}/:title{[a-z]+}', /posts/1/a, /posts/a/a /posts/1/1]
    - ['/posts/:file{.+\.png}', /posts/a.png /posts/a/b.png, /posts/a.jpg]
    - ['/wild/*/card', /wild/a/card, /wild/a/b/card]
    - ['/files/*', /files /files/a/b, /file]
    - ['/users/:user-id', /users/7, /users]
fastify:
  truth: fastify 5
  files:
    a.js: require('fastify')().get(PATTERN, handle)
  rows:
    - ['/posts/:id?', /posts /posts/7, /Posts]
    - ['/files/:name(^\d+).png', /files/1.png, /files/a.png]
    - ['/near/:lat-:lng', /near/1-2, /near/1]
    - ['/name::verb', '/name:verb', /namex]
    - ['/files/*', /files/a/b, /file/a]
nestjs:
  truth: documentation
  files:
    a.ts: '@Controller() class A { @Get(PATTERN) one() {} }'
  rows:
    - ['files/*', /files/a/b, /file]
    - ['files/*path', /files/a/b, /files]
    - ['users{/:id}', /users /users/7, /users/7/x]
    - ['users/:id(\d+)', /users/7, /users/me]
flask:
  truth: flask 3
  files:
    a.py: "import flask\napp = flask.Flask('a')\napp.add_url_rule(PATTERN, 'a', handle)"
  rows:
    - ['/users/<int:id>', /users/7, /users/me /Users/7]
    - ['/at/<float:x>', /at/1.5, /at/home]
    - ['/files/<path:name>', /files/a/b, /files]
    - ['/wiki/<path:page>/edit', /wiki/a/b/edit, /wiki/a/b /wiki/edit]
    - ['/<any(about, help):page>', /about /help, /other]
    - ['/codes/<string(length=2):code>', /codes/ab, /codes]
    - ['/files/*', '/files/*', /files/a]
starlette:
  truth: starlette 1
  files:
    a.py: "from starlette.routing import Route\nRoute(PATTERN, handle)"
  rows:
    - ['/users/{id:int}', /users/7, /users/me]
    - ['/files/{name:path}', /files/ /files/a/b, /file]
    - ['/files/{name:path}/raw', /files/a/b/raw, /files/a/b]
    - ['/jobs/{id}:cancel', '/jobs/7:cancel', /jobs/7]
django:
  truth: django 5
  files:
    a.py: "from django.urls import path\ndef view(request): ...\nurlpatterns = [path(PATTERN, view)]"
  rows:
    - ['posts/<slug:name>/', /posts/a-b/, /posts/a.b/]
    - ['files/<path:name>', /files/a/b, /files]
django with a regular expression:
  truth: django 5
  files:
    a.py: "from django.urls import re_path\ndef view(request): ...\nurlpatterns = [re_path(PATTERN, view)]"
  rows:
    - ['^comments/(?:page-(?P<n>[0-9]+)/)?$', /comments/ /comments/page-2/, /comments/2/ /comments/page-x/]
    - ['^blog/(page-([0-9]+)/)?$', /blog/ /blog/page-2/, /blog/2/]
    - ['^years/(?P<year>[0-9]{4})/$', /years/2024/, /years/last/]
    - ['^export\.(?P<format>json|xml)$', /export.json, /export.csv]
    - ['^media/(?P<path>.*)$', /media/a/b, /medium/a]
    - ['^tags/(?P<tag>[^/]+)/$', /tags/a/, /tags/a/b/]
    - ['^(?:posts|articles)/[a-z][a-z0-9]*/$', /posts/a/ /articles/a1/, /notes/a/ /posts/1/]
    - ['^(?!admin)(?P<page>\w+)/view$', /home/view, /home]
django ninja:
  truth: documentation
  files:
    a.py: "from ninja import Router\nRouter().get(PATTERN)(view)"
  rows:
    - ['/items/{int:item_id}', /items/7, /items/me]
    - ['/dir/{path:value}', /dir/a/b, /dir]
spring:
  truth: spring-web 6.2
  files:
    A.java: '@RestController class A { @GetMapping(PATTERN) void one() {} }'
  rows:
    - ['/carts/{id:.*}/items', /carts/7/items, /carts/7 /carts/7/8/items]
    - ['/files/{name:.+}', /files/a.txt, /files /files/a/b]
    - ['/{name:[a-z-]+}-{version:\d\.\d}.jar', /a-b-1.2.jar, /a.jar]
    - ['/years/{year:\d{4}}', /years/2024, /years/last]
    - ['/files/{*path}', /files /files/a/b, /file]
    - ['/files/**', /files /files/a/b, /file]
    - ['/projects/*/versions', /projects/a/versions, /projects/a/b/versions]
    - ['/projects/*', /projects/a, /projects/a/b]
    - ['/images/*.png', /images/a.png, /images/a/b.png /images/a.jpg]
    - ['/pages/t?st.html', /pages/test.html, /pages/tst.html]
    - ['/jobs/{id}:cancel', '/jobs/7:cancel', /jobs/7]
    - ['/pets/{pet-id}', /pets/7, /pets]
jaxrs:
  truth: documentation
  files:
    A.java: 'import jakarta.ws.rs.*; @Path(PATTERN) class A { @GET void one() {} }'
  rows:
    - ['users/{name: [a-z][a-z0-9]*}', /users/a1, /users/1 /users/a/b]
    - ['files/{ path : .+ }', /files/a/b, /files]
    - ['files/{path:.*}/raw', /files/a/b/raw, /files/a/b]
aspnet:
  truth: documentation
  files:
    A.cs: WebApplication.Create().MapGet(PATTERN, () => 1);
  rows:
    - ['/users/{id:int:min(1)}', /users/7 /Users/7, /users/me]
    - ['/users/{name:alpha}', /users/me, /users/7]
    - ['/users/{id:int?}', /users /users/7, /users/me]
    - ['/{page=home}/{id?}', / /a /a/7, /a/7/x]
    - ['/{page=home}/edit', /a/edit, /edit]
    - ['/files/{name}.{ext?}', /files/a /files/a.txt, /files]
    - ['/blog/{**slug}', /blog /blog/a/b, /blogs]
    - ['/codes/{code:regex(^\d{{3}}-(a|b)$)}', /codes/123-a, /codes/abc]
    - ['/codes/{code:regex(ab?)}', /codes/xay, /codes]
net/http:
  truth: go 1.26
  files:
    a.go: "package a\nimport \"net/http\"\nfunc f() { http.HandleFunc(PATTERN, h) }"
  rows:
    - ['/blobs/', /blobs/ /blobs/a/b, /blob]
    - ['/blobs', /blobs, /blobs/a]
    - ['GET /blobs/{$}', /blobs/, /blobs/a]
    - ['/', / /a/b, '']
    - ['GET /files/{path...}', /files/a/b, /file]
    - ['GET example.com/users/{id}', /users/7, /example.com/users/7]
chi:
  truth: chi 5
  files:
    a.go: "package a\nimport \"github.com/go-chi/chi/v5\"\nfunc f() { chi.NewRouter().Get(PATTERN, h) }"
  rows:
    - ['/posts/{slug:[a-z-]+}', /posts/a-b, /posts/1]
    - ['/posts/{any:.+}', /posts/a, /posts/a/b]
    - ['/{month}-{day}', /1-2, /12]
    - ['/admin/*', /admin/a/b, /admins]
    - ['/page*', /page /pages/a, /pag]
gorilla:
  truth: gorilla/mux 1.8
  files:
    a.go: "package a\nimport \"github.com/gorilla/mux\"\nfunc f() { mux.NewRouter().HandleFunc(PATTERN, h) }"
  rows:
    - ['/posts/{id:[0-9]+}', /posts/7, /posts/a]
    - ['/posts/{sort:(?:asc|desc)}', /posts/asc, /posts/up]
    - ['/v2/{name:.+}/tags', /v2/a/b/tags, /v2/tags /v2/a/b]
    - ['/repos/{name:[a-z/]+}', /repos/a/b, /repos]
gin:
  truth: gin 1
  files:
    a.go: "package a\nimport \"github.com/gin-gonic/gin\"\nfunc f() { gin.New().GET(PATTERN, h) }"
  rows:
    - ['/users/:user-id', /users/7, /users]
    - ['/user_:name', /user_a, /user]
    - ['/files/:name.json', /files/a, /files]
    - ['/users/:name/*action', /users/a/ /users/a/b/c, /users]
echo:
  truth: echo 4
  files:
    a.go: "package a\nimport \"github.com/labstack/echo/v4\"\nfunc f() { echo.New().GET(PATTERN, h) }"
  rows:
    - ['/users/:id/files/*', /users/7/files/a/b, /users/7]
    - ['/users*', /users /users/a/b, /user]
    - ['/jobs\:run', '/jobs:run', /jobsx]
fiber:
  truth: fiber 2
  files:
    a.go: "package a\nimport \"github.com/gofiber/fiber/v2\"\nfunc f() { fiber.New().Get(PATTERN, h) }"
  rows:
    - ['/users/:name?', /users /Users/a, /users/a/b]
    - ['/users/+', /users/a/b, /users]
    - ['/users/*', /users /users/a/b, /user]
    - ['/flights/:from-:to', /flights/a-b, /flights/ab]
    - ['/ages/:age<int;min(18)>', /ages/20, /ages/old]
    - ['/jobs\:run', '/jobs:run', /jobsx]
axum 0.7:
  truth: documentation
  files:
    Cargo.toml: "[dependencies]\naxum = { version = \"0.7\" }"
    src/lib.rs: fn f() { axum::Router::new().route(PATTERN, axum::routing::get(h)); }
  rows:
    - ['/users/:id', /users/7, /users]
    - ['/user_:name', /user_a, /user]
    - ['/files/*path', /files/a/b, /files]
axum 0.8:
  truth: documentation
  files:
    Cargo.toml: "[dependencies]\naxum = \"0.8\""
    src/lib.rs: fn f() { axum::Router::new().route(PATTERN, axum::routing::get(h)); }
  rows:
    - ['/users/{id}', /users/7, /users]
    - ['/files/{*path}', /files/a/b, /files]
    - ['/jobs:run', '/jobs:run', /jobsx]
    - ['/{{id}}', '/%7Bid%7D', /7]
actix:
  truth: documentation
  files:
    src/lib.rs: fn f() { actix_web::App::new().route(PATTERN, actix_web::web::get().to(h)); }
  rows:
    - ['/users/{id:\d+}', /users/7, /users/me]
    - ['/files/{tail:.*}', /files/a/b, /file]
    - ['/files/{tail}*', /files/a/b, /file]
    - ['/files/{name}.{ext}', /files/a.txt, /files/a]
