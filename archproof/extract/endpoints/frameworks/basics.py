"""The standard libraries: environment variables, settings, and ways to build text and URLs."""

import re
from dataclasses import replace

from archproof.extract.endpoints.evaluation import (
    expressions,
    instances,
    library,
    modules,
    objects,
    operators,
)
from archproof.extract.endpoints.evaluation.arguments import Call
from archproof.extract.endpoints.evaluation.formats import (
    brace_formatted,
    percent_formatted,
    substituted,
)
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import concatenated, with_default
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Handle,
    Items,
    Lazy,
    Outside,
    Record,
    Spread,
    Text,
    Unknown,
    Value,
    force,
    items_of,
    settled,
)
from archproof.extract.endpoints.evaluation.world import Frame, World
from archproof.extract.endpoints.findings.urls import joined
from archproof.languages import ir, is_test
from archproof.languages.resolver import nearest
from archproof.model.budget import spend_on_text

rules = Rules()

_PLACEHOLDER = re.compile(r"\$\{([\w.-]+)(?::((?:[^{}]|\{[^{}]*\})*))?\}")


def _variable(call: Call, name: str, default: Value = NULL) -> Value:
    committed = call.world.settings.environment(call.site.path, name) if name else None
    unknown = Unknown(name, env=name)
    return with_default(unknown, committed or default)


@rules.value(
    "process.env.* import.meta.env.* Bun.env.* env.* {$env/static,$env/dynamic}/{public,private}.*"
)
@rules.call("os.environ[] process.env[] import.meta.env[]")
def _environment_member(call: Call) -> Value:
    return _variable(call, call.text(0)) if call.text(0).isupper() else None


@rules.call(
    """os.getenv os.environ.get os.{Getenv,LookupEnv} System.getenv Deno.env.get
    Environment.GetEnvironmentVariable {std.env,env,dotenv,dotenvy}.var decouple.config
    environ.Env() environ.Env().{str,url} @nestjs/config.ConfigService.get
    config:{get,getOrThrow}"""
)
def _environment_call(call: Call) -> Value:
    return _variable(call, call.text(0, "key"), call.given(1, "default"))


@rules.type("@nestjs/config.ConfigService")
def _nest_configuration(call: Call) -> Value:
    return Handle("config")


@rules.call("pydantic.Field dataclasses.field")
def _field(call: Call) -> Value:
    return call.given(0, "default") if call.given(0, "default") is not NULL else UNKNOWN


def spring_text(frame: Frame, value: Value, depth: int = 4) -> Value:
    """Fills in `${key:default}` from the application's properties."""

    def setting(found: re.Match[str], count: int) -> Value:
        text = frame.world.settings.spring(frame.module.path, found[1]) or found[2]
        unknown = Unknown(found[1].rpartition(".")[2], env=found[1], is_silent=text is not None)
        return unknown if text is None else Text((unknown, spring_text(frame, text, depth - 1)))

    if type(force(value)) is Items:
        return Items([spring_text(frame, each, depth) for each in items_of(value)])
    return substituted(value, _PLACEHOLDER, setting) if depth and value is not NULL else value


@rules.injected("Value")
def _spring_value(call: Call) -> Value:
    return spring_text(call.frame, call.given(0, "value"))


@rules.injected("ConfigProperty")
def _microprofile_value(call: Call) -> Value:
    return spring_text(call.frame, f"${{{call.text(None, 'name')}}}")


@rules.call("Environment.getProperty System.getProperty")
def _spring_property(call: Call) -> Value:
    return with_default(spring_text(call.frame, f"${{{call.text(0)}}}"), call.given(1))


@rules.type("IConfiguration")
@rules.value("aspnet:Configuration")
def _configuration(call: Call) -> Value:
    return Handle("settings", {"<section>": ""})


@rules.call("settings:{GetSection,GetRequiredSection}")
def _section(call: Call) -> Value:
    section = f"{call.receiver.fields['<section>']}{call.text(0)}:"
    spend_on_text(len(section))
    return Handle("settings", {"<section>": section})


@rules.call("settings:{[],GetValue,GetRequiredValue}")
def _setting(call: Call) -> Value:
    key = call.receiver.fields["<section>"] + call.text(0)
    return with_default(
        Unknown(key, env=key), call.world.settings.dotnet(call.site.path, key) or NULL
    )


@rules.type("IOptions IOptionsSnapshot IOptionsMonitor")
def _options(call: Call) -> Value:
    return Handle("config")


@rules.value("config:*")
def _option(call: Call) -> Value:
    """A property of .NET's bound options is the one setting of that name, in any section."""
    if call.world.family.name != "csharp":
        return None
    if (name := call.text(0)) == "CurrentValue":
        return call.receiver
    committed = call.world.settings.dotnet_option(call.site.path, name)
    return with_default(Unknown(name, env=name), committed or NULL)


@rules.value("django.conf.settings.*")
def _django_setting(call: Call) -> Value:
    name = call.text(0)
    return call.frame.lazily(lambda: django_setting(call.world, call.site.path, name), name)


def django_setting(world: World, path: str, name: str) -> Value:
    surveys = world.index
    files = world.once(
        "django settings",
        lambda: [
            p
            for p in surveys.surveys
            if re.search(r"(^|/)settings(/\w+)?\.py$", p) and not is_test(p)
        ],
    )
    for file in nearest(
        path, sorted(files, key=lambda each: not each.endswith(("base.py", "settings.py")))
    ):
        if surveys.mentions(file, name) and name in (
            names := modules.load(world, file).scope.names
        ):
            return names[name]
    return Unknown(name, env=name)


@rules.call("fmt.Sprintf util.format")
def _printf(call: Call) -> Value:
    return percent_formatted(call.given(0), call.arguments[1:])


@rules.call("String.{format,Format} MessageFormat.format")
def _format(call: Call) -> Value:
    if call.full_name.endswith("String.format"):
        return _printf(call)
    return brace_formatted(call.given(0), call.arguments[1:], {})


@rules.call("String.Concat fmt.Sprint")
def _concatenate(call: Call) -> Value:
    return concatenated(call.arguments)


@rules.value("String.Empty")
def _empty(call: Call) -> Value:
    return Text(())


@rules.call("String.{join,Join}")
def _join_after(call: Call) -> Value:
    rest = call.given(1) if len(call.arguments) == 2 else Items(call.arguments[1:])
    return library.joined(rest, call.given(0))


@rules.call(
    """strings.{Join,Trim,TrimSuffix,TrimPrefix,TrimRight,TrimLeft,ToUpper,ToLower,Replace,ReplaceAll}"""
)
def _go_strings(call: Call) -> Value:
    """The same as the method of that name in other languages."""
    return library.method(replace(call, receiver=call.given(0), arguments=call.arguments[1:]))


@rules.call(
    """{path,path.posix,posixpath,os.path}.join {path,filepath}.Join url.JoinPath Path.Combine
    url-join Url.Combine"""
)
def _join_segments(call: Call) -> Value:
    return library.joined(Items(call.arguments), "/")


@rules.call("urllib.parse.urljoin")
def _resolve(call: Call) -> Value:
    return joined(call.given(0), call.given(1), resolves=True)


@rules.call("URL url.URL Uri URI")
def _url(call: Call) -> Value:
    if call.keywords.keys() & {"Path", "Host"}:
        return Text(
            ("http://", call.keywords.get("Host", UNKNOWN), "/", call.keywords.get("Path", ""))
        )
    first, second = call.given(0), call.given(1)
    if second is NULL or ("UriKind" in getattr(second, "name", "") and type(second) is Outside):
        return first
    is_script = call.world.family.name == "typescript"
    return joined(*((second, first) if is_script else (first, second)), resolves=True)


@rules.call(
    """URI.create {url,reqwest}.Url.parse url.Parse yarl.URL httpx.URL String.from Ok Some
    Object.freeze {Arc,Rc,Box,std.sync.Arc,std.rc.Rc}.new Objects.requireNonNull Promise.resolve
    string fastify-plugin fastify-plugin.fastifyPlugin vue.{ref,reactive} typing.Final list tuple
    Optional.{of,ofNullable} Task.FromResult actix_web.web.Data.new"""
)
def _same(call: Call) -> Value:
    return call.arguments[0] if call.arguments else None


@rules.call("new")
def _inferred(call: Call) -> Value:
    """In C#, `BaseAddress = new("...")` makes a `Uri`."""
    return call.given(0) if len(call.arguments) == 1 else None


@rules.call("lazy Lazy react.useMemo vue.computed {once_cell.sync.Lazy,std.sync.LazyLock}.new")
def _result(call: Call) -> Value:
    return call.run(call.given(0))


@rules.call(
    """{List,Set}.of Arrays.asList Collections.{singleton,singletonList} listOf arrayOf setOf
    mutableListOf"""
)
def _list(call: Call) -> Value:
    return Items(list(call.arguments))


@rules.call("append")
def _append(call: Call) -> Value:
    return Items([Spread(call.given(0)), *call.arguments[1:]]) if call.arguments else None


@rules.call("enumerate Object.entries")
def _entries(call: Call) -> Value:
    given = settled(call.arguments[0]) if call.arguments else UNKNOWN
    if type(given) is Lazy and not operators.is_worth_listing(call.frame, given):
        return UNKNOWN
    return library.entries(given)


@rules.call("Object.values")
def _values(call: Call) -> Value:
    holder = call.given(0)
    return Items(list(holder.fields.values())) if type(holder) is Record else None


@rules.call("len")
def _length(call: Call) -> Value:
    given = settled(call.arguments[0]) if call.arguments else None
    return len(given.values) if type(given) is Items else UNKNOWN


@rules.call("dict Object.assign")
def _merge(call: Call) -> Value:
    first = settled(call.arguments[0]) if call.arguments and call.name == "assign" else None
    made = first if type(first) is Record else Record()
    for each in (*call.arguments, Record(dict(call.keywords))):
        if settled(each) is not made:
            objects.spread_into(made, each)
    return made


@rules.call("getattr")
def _attribute(call: Call) -> Value:
    if len(call.arguments) < 2:
        return None
    found = operators.indexed(call.frame, call.arguments[0], call.arguments[1])
    if len(call.arguments) == 2:
        return found
    return call.frame.lazily(lambda: with_default(found, call.arguments[2]), "", found)


@rules.call("@angular/core.inject")
def _inject(call: Call) -> Value:
    kind = call.arguments[0] if call.arguments else UNKNOWN

    def instance() -> Value:
        return provided_for(call, force(kind))

    return (
        instance()
        if type(kind) is Outside
        else call.frame.lazily(instance, getattr(kind, "name", ""))
    )


@rules.injected("Inject")
def _inject_parameter(call: Call) -> Value:
    is_text = ir.last_name(call.written) == "" and call.arguments
    return call.frame.lazily(lambda: provided_for(call, call.given(0)), "") if is_text else None


def provided_for(call: Call, token: Value) -> Value:
    """What Angular injects for a token: the `useValue` of its provider, or an instance."""
    if type(token) is not Outside or not token.name.endswith("InjectionToken()"):
        return instances.instance_of(call.frame, token, UNKNOWN)
    world, name = call.world, ir.last_name(("name", getattr(call.arguments[0], "name", "")))
    for path in sorted(world.index.mentioning(["useValue"]).get("useValue", ())):
        if world.index.mentions(path, name) and not is_test(path):
            module = modules.load(world, path)
            for node in ir.walk(*module.tree):
                entries = dict(node[1]) if node[0] == "map" else {}
                if entries.get("provide") == ("name", name) and "useValue" in entries:
                    return expressions.evaluate(entries["useValue"], module.frame)
    return UNKNOWN


@rules.call(
    """StringBuilder StringBuffer UriBuilder
    UriComponentsBuilder.{fromHttpUrl,fromUriString,fromPath,fromUri,newInstance}"""
)
def new_builder(call: Call) -> Value:
    start = call.given(0)
    return Items([start] if type(start) is not int else [], is_text=True)
