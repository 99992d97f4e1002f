# Real applications, with the HTTP endpoints that each requests and serves, for benchmarks/call_accuracy.py.
#
# The lists are model-labelled: a language model read each repository's source at the commit given. It ran
# neither the application nor archproof, and did not read archproof's extractors.
#
# - A path has every prefix that the source and its default settings give it, and no host or query.
#   A part that is known only at run time is {}. ANY is a route that names no method.
# - A request in an API layer counts even if nothing uses it. One whose whole URL is data does not.
# - Links, image sources, form targets, WebSockets and other spellings of a listed endpoint are optional.

- repo: stonith404/pingvin-share
  commit: "4f9a502e40360a062ced981010566744e05a1c33"
  scope:
  - frontend/src/
  - backend/src/share/
  - backend/src/file/
  - backend/src/user/
  - backend/src/config/
  - backend/src/auth/
  - backend/src/reverseShare/
  - backend/src/oauth/oauth.controller.ts
  - backend/src/app.controller.ts
  notes:
  - "Next.js with an axios instance that other modules import, and NestJS with the global prefix /api."
  - "The back end's requests to sign-in providers lie outside the scope. Nothing serves
    /api/configs/admin/finishSetup."
  calls:
  - [PATCH, "/api/auth/password"]
  - [POST, "/api/auth/resetPassword"]
  - [POST, "/api/auth/resetPassword/{}"]
  - [POST, "/api/auth/signIn"]
  - [POST, "/api/auth/signIn/totp"]
  - [POST, "/api/auth/signOut"]
  - [POST, "/api/auth/signUp"]
  - [POST, "/api/auth/token"]
  - [POST, "/api/auth/totp/disable"]
  - [POST, "/api/auth/totp/enable"]
  - [POST, "/api/auth/totp/verify"]
  - [GET, "/api/configs"]
  - [PATCH, "/api/configs/admin"]
  - [POST, "/api/configs/admin/finishSetup"]
  - [POST, "/api/configs/admin/logo"]
  - [POST, "/api/configs/admin/testEmail"]
  - [GET, "/api/configs/admin/{}"]
  - [GET, "/api/oauth/available"]
  - [GET, "/api/oauth/status"]
  - [POST, "/api/oauth/unlink/{}"]
  - [GET, "/api/reverseShares"]
  - [POST, "/api/reverseShares"]
  - [DELETE, "/api/reverseShares/{}"]
  - [GET, "/api/reverseShares/{}"]
  - [GET, "/api/shares"]
  - [POST, "/api/shares"]
  - [GET, "/api/shares/all"]
  - [GET, "/api/shares/isShareIdAvailable/{}"]
  - [DELETE, "/api/shares/{}"]
  - [GET, "/api/shares/{}"]
  - [DELETE, "/api/shares/{}/complete"]
  - [POST, "/api/shares/{}/complete"]
  - [POST, "/api/shares/{}/files"]
  - [DELETE, "/api/shares/{}/files/{}"]
  - [GET, "/api/shares/{}/files/{}"]
  - [GET, "/api/shares/{}/from-owner"]
  - [GET, "/api/shares/{}/metaData"]
  - [POST, "/api/shares/{}/token"]
  - [GET, "/api/users"]
  - [POST, "/api/users"]
  - [DELETE, "/api/users/me"]
  - [GET, "/api/users/me"]
  - [PATCH, "/api/users/me"]
  - [DELETE, "/api/users/{}"]
  - [PATCH, "/api/users/{}"]
  - [GET, "/repos/stonith404/pingvin-share/releases/latest"]
  optional_calls:
  - [GET, "/api/oauth/auth/{}"]
  - [GET, "/api/shares/{}/files/zip"]
  routes:
  - [PATCH, "/api/auth/password"]
  - [POST, "/api/auth/resetPassword"]
  - [POST, "/api/auth/resetPassword/{}"]
  - [POST, "/api/auth/signIn"]
  - [POST, "/api/auth/signIn/totp"]
  - [POST, "/api/auth/signOut"]
  - [POST, "/api/auth/signUp"]
  - [POST, "/api/auth/token"]
  - [POST, "/api/auth/totp/disable"]
  - [POST, "/api/auth/totp/enable"]
  - [POST, "/api/auth/totp/verify"]
  - [GET, "/api/configs"]
  - [PATCH, "/api/configs/admin"]
  - [POST, "/api/configs/admin/logo"]
  - [POST, "/api/configs/admin/testEmail"]
  - [GET, "/api/configs/admin/{}"]
  - [GET, "/api/health"]
  - [GET, "/api/oauth/auth/{}"]
  - [GET, "/api/oauth/available"]
  - [GET, "/api/oauth/callback/{}"]
  - [GET, "/api/oauth/status"]
  - [POST, "/api/oauth/unlink/{}"]
  - [GET, "/api/reverseShares"]
  - [POST, "/api/reverseShares"]
  - [DELETE, "/api/reverseShares/{}"]
  - [GET, "/api/reverseShares/{}"]
  - [GET, "/api/shares"]
  - [POST, "/api/shares"]
  - [GET, "/api/shares/all"]
  - [GET, "/api/shares/isShareIdAvailable/{}"]
  - [DELETE, "/api/shares/{}"]
  - [GET, "/api/shares/{}"]
  - [DELETE, "/api/shares/{}/complete"]
  - [POST, "/api/shares/{}/complete"]
  - [POST, "/api/shares/{}/files"]
  - [GET, "/api/shares/{}/files/zip"]
  - [DELETE, "/api/shares/{}/files/{}"]
  - [GET, "/api/shares/{}/files/{}"]
  - [GET, "/api/shares/{}/from-owner"]
  - [GET, "/api/shares/{}/metaData"]
  - [POST, "/api/shares/{}/token"]
  - [GET, "/api/users"]
  - [POST, "/api/users"]
  - [DELETE, "/api/users/me"]
  - [GET, "/api/users/me"]
  - [PATCH, "/api/users/me"]
  - [DELETE, "/api/users/{}"]
  - [PATCH, "/api/users/{}"]
  optional_routes:
  - [ANY, "/api/{}"]

- repo: filebrowser/filebrowser
  commit: "833d908884d5c801f30f5c098d7977177eb3a36b"
  scope:
  - frontend/src/
  notes:
  - "Vue with two layers of helpers around fetch, and one XMLHttpRequest. The base URL is empty by default."
  - "A file's path starts with a slash and is labelled as one parameter. The requests that the tus library makes are
    optional."
  calls:
  - [POST, "/api/login"]
  - [GET, "/api/public/share/{}"]
  - [POST, "/api/renew"]
  - [GET, "/api/resources/recursive/{}"]
  - [DELETE, "/api/resources/{}"]
  - [GET, "/api/resources/{}"]
  - [PATCH, "/api/resources/{}"]
  - [POST, "/api/resources/{}"]
  - [PUT, "/api/resources/{}"]
  - [GET, "/api/search/{}"]
  - [GET, "/api/settings"]
  - [PUT, "/api/settings"]
  - [DELETE, "/api/share/{}"]
  - [GET, "/api/share/{}"]
  - [POST, "/api/share/{}"]
  - [GET, "/api/shares"]
  - [POST, "/api/signup"]
  - [GET, "/api/usage/{}"]
  - [GET, "/api/users"]
  - [POST, "/api/users"]
  - [DELETE, "/api/users/{}"]
  - [GET, "/api/users/{}"]
  - [PUT, "/api/users/{}"]
  optional_calls:
  - [GET, "/api/command/{}"]
  - [GET, "/api/preview/{}/{}"]
  - [GET, "/api/public/dl/{}"]
  - [GET, "/api/public/dl/{}/{}"]
  - [GET, "/api/public/share{}"]
  - [GET, "/api/raw"]
  - [GET, "/api/raw/{}"]
  - [GET, "/api/resources/recursive{}"]
  - [DELETE, "/api/resources{}"]
  - [GET, "/api/resources{}"]
  - [PATCH, "/api/resources{}"]
  - [POST, "/api/resources{}"]
  - [PUT, "/api/resources{}"]
  - [GET, "/api/search{}"]
  - [GET, "/api/share{}"]
  - [POST, "/api/share{}"]
  - [GET, "/api/subtitle/{}"]
  - [DELETE, "/api/tus/{}"]
  - [HEAD, "/api/tus/{}"]
  - [PATCH, "/api/tus/{}"]
  - [POST, "/api/tus/{}"]
  - [GET, "/api/usage{}"]

- repo: ManiMatter/decluttarr
  commit: "ff035bf23c3fe9229efe90a2ee73984c1633fb0c"
  scope:
  - src/
  - main.py
  notes:
  - "A Python service with asynchronous helpers around requests. Its settings add /api/v3 to the URLs of Radarr,
    Sonarr and Whisparr, /api/v1 to those of Lidarr and Readarr, and /api/v2 to that of qBittorrent."
  - "A request is listed for each prefix with which its branch of the code can run."
  calls:
  - [GET, "/api/v1/album/{}"]
  - [GET, "/api/v1/book/{}"]
  - [POST, "/api/v1/command"]
  - [GET, "/api/v1/config/ui"]
  - [GET, "/api/v1/queue"]
  - [DELETE, "/api/v1/queue/{}"]
  - [GET, "/api/v1/system/status"]
  - [GET, "/api/v2/app/version"]
  - [POST, "/api/v2/auth/login"]
  - [GET, "/api/v2/sync/maindata"]
  - [POST, "/api/v2/torrents/createTags"]
  - [GET, "/api/v2/torrents/info"]
  - [GET, "/api/v2/torrents/properties"]
  - [GET, "/api/v2/torrents/tags"]
  - [POST, "/api/v3/command"]
  - [GET, "/api/v3/config/ui"]
  - [GET, "/api/v3/episode/{}"]
  - [GET, "/api/v3/movie/{}"]
  - [GET, "/api/v3/queue"]
  - [DELETE, "/api/v3/queue/{}"]
  - [GET, "/api/v3/series"]
  - [GET, "/api/v3/system/status"]
  - [GET, "/api/v3/wanted/cutoff"]
  - [GET, "/api/v3/wanted/missing"]
  optional_calls:
  - [GET, "/api/v3/wanted/{}"]
  routes: []

- repo: blogifierdotnet/Blogifier
  commit: "2d8fd528e6d4175e76ff79498a9ff9c5bb078290"
  scope:
  - src/Blogifier.Admin/
  - src/Blogifier/Interfaces/
  notes:
  - "Blazor WebAssembly, whose requests are nearly all in the code blocks of .razor files, and the ASP.NET
    controllers of its API."
  - "Five of the requests have no route."
  calls:
  - [GET, "/api/analytics"]
  - [PUT, "/api/analytics/displayType/{}"]
  - [GET, "/api/blog"]
  - [PUT, "/api/blog"]
  - [GET, "/api/blog/about"]
  - [PUT, "/api/category"]
  - [GET, "/api/category/byId/{}"]
  - [GET, "/api/category/items"]
  - [DELETE, "/api/category/{}"]
  - [GET, "/api/category/{}"]
  - [GET, "/api/import/rss"]
  - [POST, "/api/import/write"]
  - [GET, "/api/mail/settings"]
  - [PUT, "/api/mail/settings"]
  - [GET, "/api/newsletter/items"]
  - [DELETE, "/api/newsletter/remove/{}"]
  - [GET, "/api/newsletter/send/{}"]
  - [POST, "/api/post/add"]
  - [GET, "/api/post/byslug/{}"]
  - [GET, "/api/post/items/search/{}"]
  - [GET, "/api/post/items/{}/{}"]
  - [PUT, "/api/post/state/{}"]
  - [PUT, "/api/post/update"]
  - [DELETE, "/api/post/{}"]
  - [POST, "/api/storage/upload/{}"]
  - [GET, "/api/subscriber/items"]
  - [DELETE, "/api/subscriber/{}"]
  - [GET, "/api/token/userinfo"]
  - [GET, "/api/user/items"]
  - [PUT, "/api/user/state/{}"]
  - [PUT, "/api/user/type/{}"]
  - [GET, "/api/user/{}"]
  - [PUT, "/api/user/{}"]
  optional_calls:
  - [PUT, "/api/user"]
  routes:
  - [GET, "/api/analytics"]
  - [GET, "/api/blog"]
  - [PUT, "/api/blog"]
  - [GET, "/api/blog/about"]
  - [PUT, "/api/category"]
  - [GET, "/api/category/byId/{}"]
  - [GET, "/api/category/items"]
  - [DELETE, "/api/category/{}"]
  - [GET, "/api/category/{}"]
  - [GET, "/api/import/rss"]
  - [POST, "/api/import/write"]
  - [GET, "/api/mail/settings"]
  - [PUT, "/api/mail/settings"]
  - [GET, "/api/newsletter/items"]
  - [GET, "/api/newsletter/send/{}"]
  - [DELETE, "/api/newsletter/{}"]
  - [POST, "/api/post/add"]
  - [GET, "/api/post/byslug/{}"]
  - [GET, "/api/post/items/search/{}"]
  - [GET, "/api/post/items/{}/{}"]
  - [PUT, "/api/post/state/{}"]
  - [PUT, "/api/post/update"]
  - [DELETE, "/api/post/{}"]
  - [PUT, "/api/storage/exists"]
  - [POST, "/api/storage/upload"]
  - [POST, "/api/subscriber/apply"]
  - [GET, "/api/subscriber/items"]
  - [DELETE, "/api/subscriber/{}"]
  - [GET, "/api/token/userinfo"]
  - [GET, "/api/user/items"]
  - [GET, "/api/user/{}"]
  - [PUT, "/api/user/{}"]
  optional_routes:
  - [PUT, "/api/user"]

- repo: DopplerHQ/cli
  commit: "d441d94d999daf4a1b5727e462ba36691962007e"
  scope:
  - pkg/
  notes:
  - "A Go command line. One helper joins a host and a path into a URL value, and one for each HTTP method sends it."
  calls:
  - [GET, "/changes"]
  - [GET, "/install.sh"]
  - [POST, "/v1/analytics"]
  - [POST, "/v3/auth/cli/authorize"]
  - [GET, "/v3/auth/cli/generate/2"]
  - [POST, "/v3/auth/cli/revoke"]
  - [POST, "/v3/auth/cli/roll"]
  - [POST, "/v3/auth/oidc"]
  - [POST, "/v3/auth/revoke"]
  - [GET, "/v3/configs"]
  - [POST, "/v3/configs"]
  - [DELETE, "/v3/configs/config"]
  - [GET, "/v3/configs/config"]
  - [POST, "/v3/configs/config"]
  - [POST, "/v3/configs/config/clone"]
  - [POST, "/v3/configs/config/inheritable"]
  - [POST, "/v3/configs/config/inherits"]
  - [POST, "/v3/configs/config/lock"]
  - [GET, "/v3/configs/config/logs"]
  - [GET, "/v3/configs/config/logs/log"]
  - [POST, "/v3/configs/config/logs/log/rollback"]
  - [GET, "/v3/configs/config/ping"]
  - [GET, "/v3/configs/config/secrets"]
  - [POST, "/v3/configs/config/secrets"]
  - [GET, "/v3/configs/config/secrets/download"]
  - [GET, "/v3/configs/config/secrets/names"]
  - [POST, "/v3/configs/config/secrets/note"]
  - [POST, "/v3/configs/config/secrets/upload"]
  - [GET, "/v3/configs/config/secrets/watch"]
  - [GET, "/v3/configs/config/tokens"]
  - [POST, "/v3/configs/config/tokens"]
  - [DELETE, "/v3/configs/config/tokens/token"]
  - [POST, "/v3/configs/config/unlock"]
  - [GET, "/v3/environments"]
  - [POST, "/v3/environments"]
  - [DELETE, "/v3/environments/environment"]
  - [GET, "/v3/environments/environment"]
  - [PUT, "/v3/environments/environment"]
  - [GET, "/v3/logs"]
  - [GET, "/v3/logs/log"]
  - [GET, "/v3/me"]
  - [POST, "/v3/me/mfa_recovery"]
  - [GET, "/v3/projects"]
  - [POST, "/v3/projects"]
  - [DELETE, "/v3/projects/project"]
  - [GET, "/v3/projects/project"]
  - [POST, "/v3/projects/project"]
  - [POST, "/v3/projects/project/note"]
  - [GET, "/v3/workplace"]
  - [POST, "/v3/workplace"]
  - [POST, "/v3/workplace/template/import"]
  - [GET, "/version"]
