"""The names by which ASP.NET Core declares an endpoint. Routes and permissions both go by them."""

_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE")
VERB_BY_CALL = {f"Map{verb.title()}": verb for verb in _VERBS}
VERB_BY_ATTRIBUTE = {f"Http{verb.title()}": verb for verb in (*_VERBS, "HEAD", "OPTIONS", "TRACE")}
