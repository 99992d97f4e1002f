# Real applications, with the HTTP endpoints that each requests and serves, for benchmarks/call_accuracy.py.
#
# The lists are model-labelled: a language model read each repository's source at the commit given. It ran
# neither the application nor archproof, and did not read archproof's extractors.
#
# - A path has every prefix that the source and its default settings give it, and no host or query.
#   A part that is known only at run time is {}. ANY is a route that names no method.
# - A request in an API layer counts even if nothing uses it. One whose whole URL is data does not.
# - Links, image sources, form targets, WebSockets and other spellings of a listed endpoint are optional.

- repo: pocket-id/pocket-id
  commit: "d258d952b1573300860aff369e300a76f6fb5f09"
  scope:
  - frontend/src/lib/services/api-service.ts
  - frontend/src/lib/services/api-key-service.ts
  - frontend/src/lib/services/audit-log-service.ts
  - frontend/src/lib/services/custom-claim-service.ts
  - frontend/src/lib/services/user-group-service.ts
  - frontend/src/lib/services/user-service.ts
  - frontend/src/lib/services/webauthn-service.ts
  notes:
  - "SvelteKit. Service classes inherit an axios instance whose base URL is /api. The scope is the services about
    users, because all of them together make over 100 requests."
  calls:
  - [GET, "/api/api-keys"]
  - [POST, "/api/api-keys"]
  - [DELETE, "/api/api-keys/{}"]
  - [POST, "/api/api-keys/{}/renew"]
  - [GET, "/api/audit-logs"]
  - [GET, "/api/audit-logs/all"]
  - [GET, "/api/audit-logs/filters/client-names"]
  - [GET, "/api/audit-logs/filters/users"]
  - [GET, "/api/custom-claims/suggestions"]
  - [PUT, "/api/custom-claims/user-group/{}"]
  - [PUT, "/api/custom-claims/user/{}"]
  - [POST, "/api/one-time-access-email"]
  - [POST, "/api/one-time-access-token/{}"]
  - [POST, "/api/signup"]
  - [GET, "/api/signup-tokens"]
  - [POST, "/api/signup-tokens"]
  - [DELETE, "/api/signup-tokens/{}"]
  - [GET, "/api/signup/setup"]
  - [POST, "/api/signup/setup"]
  - [GET, "/api/user-groups"]
  - [POST, "/api/user-groups"]
  - [DELETE, "/api/user-groups/{}"]
  - [GET, "/api/user-groups/{}"]
  - [PUT, "/api/user-groups/{}"]
  - [PUT, "/api/user-groups/{}/allowed-oidc-clients"]
  - [PUT, "/api/user-groups/{}/users"]
  - [GET, "/api/users"]
  - [POST, "/api/users"]
  - [GET, "/api/users/me"]
  - [PUT, "/api/users/me"]
  - [DELETE, "/api/users/me/profile-picture"]
  - [PUT, "/api/users/me/profile-picture"]
  - [POST, "/api/users/me/send-email-verification"]
  - [POST, "/api/users/me/verify-email"]
  - [DELETE, "/api/users/{}"]
  - [GET, "/api/users/{}"]
  - [PUT, "/api/users/{}"]
  - [GET, "/api/users/{}/groups"]
  - [POST, "/api/users/{}/one-time-access-email"]
  - [POST, "/api/users/{}/one-time-access-token"]
  - [DELETE, "/api/users/{}/profile-picture"]
  - [PUT, "/api/users/{}/profile-picture"]
  - [PUT, "/api/users/{}/user-groups"]
  - [GET, "/api/users/{}/webauthn-credentials"]
  - [DELETE, "/api/users/{}/webauthn-credentials/{}"]
  - [GET, "/api/webauthn/credentials"]
  - [DELETE, "/api/webauthn/credentials/{}"]
  - [PATCH, "/api/webauthn/credentials/{}"]
  - [POST, "/api/webauthn/login/finish"]
  - [GET, "/api/webauthn/login/start"]
  - [POST, "/api/webauthn/logout"]
  - [POST, "/api/webauthn/reauthenticate"]
  - [POST, "/api/webauthn/register/finish"]
  - [GET, "/api/webauthn/register/start"]

- repo: binwiederhier/ntfy
  commit: "81a486adc11fe24efcbedefb28ae946028597c2f"
  scope:
  - web/src/
  notes:
  - "React in JavaScript. Small functions of another module build the URLs, and a helper around fetch sends them."
  - "Publishing goes to the server's root or to a topic, so those paths have no fixed part and are optional."
  calls:
  - [DELETE, "/v1/account"]
  - [GET, "/v1/account"]
  - [POST, "/v1/account"]
  - [POST, "/v1/account/billing/portal"]
  - [DELETE, "/v1/account/billing/subscription"]
  - [POST, "/v1/account/billing/subscription"]
  - [PUT, "/v1/account/billing/subscription"]
  - [POST, "/v1/account/password"]
  - [DELETE, "/v1/account/phone"]
  - [PUT, "/v1/account/phone"]
  - [PUT, "/v1/account/phone/verify"]
  - [POST, "/v1/account/reservation"]
  - [DELETE, "/v1/account/reservation/{}"]
  - [PATCH, "/v1/account/settings"]
  - [DELETE, "/v1/account/subscription"]
  - [PATCH, "/v1/account/subscription"]
  - [POST, "/v1/account/subscription"]
  - [DELETE, "/v1/account/token"]
  - [PATCH, "/v1/account/token"]
  - [POST, "/v1/account/token"]
  - [GET, "/v1/tiers"]
  - [DELETE, "/v1/webpush"]
  - [POST, "/v1/webpush"]
  - [GET, "/{}/auth"]
  - [GET, "/{}/json"]
  optional_calls:
  - [PUT, "/"]
  - [PUT, "/{}"]
  - [GET, "/{}/ws"]

- repo: codecov/codecov-cli
  commit: "152ecf87f4002ea8756c154d00f4f180f34fb814"
  scope:
  - codecov_cli/
  notes:
  - "A Python command line with two layers of helpers around requests. The host is a setting or a constant."
  - "A GitHub repository's full name is one value with a slash in it, and is labelled as one parameter. The spelling
    with two is optional."
  calls:
  - [PUT, "/api/v1/{}/{}/pulls/{}"]
  - [POST, "/repos/{}/issues/comments/{}"]
  - [GET, "/repos/{}/issues/{}/comments"]
  - [POST, "/repos/{}/issues/{}/comments"]
  - [GET, "/repos/{}/pulls/{}"]
  - [POST, "/upload/test_results/v1"]
  - [POST, "/upload/v4"]
  - [POST, "/upload/{}/{}/commits"]
  - [POST, "/upload/{}/{}/commits/{}/empty-upload"]
  - [POST, "/upload/{}/{}/commits/{}/reports"]
  - [GET, "/upload/{}/{}/commits/{}/reports/{}/results"]
  - [POST, "/upload/{}/{}/commits/{}/reports/{}/results"]
  - [POST, "/upload/{}/{}/commits/{}/reports/{}/uploads"]
  - [POST, "/upload/{}/{}/commits/{}/upload-complete"]
  - [POST, "/upload/{}/{}/upload-coverage"]
  optional_calls:
  - [PUT, "/api/v1/{}/{}/{}/pulls/{}"]
  - [POST, "/repos/{}/{}/issues/comments/{}"]
  - [GET, "/repos/{}/{}/issues/{}/comments"]
  - [POST, "/repos/{}/{}/issues/{}/comments"]
  - [GET, "/repos/{}/{}/pulls/{}"]
  routes: []

- repo: github/gh-gei
  commit: "b33fd8d777360e83f84638f1533db94481124044"
  scope:
  - src/Octoshift/Services/AdoApi.cs
  - src/Octoshift/Services/AdoClient.cs
  - src/Octoshift/Services/BbsApi.cs
  - src/Octoshift/Services/BbsClient.cs
  notes:
  - "A C# command line. API classes interpolate URLs and pass them to client classes around HttpClient. The scope is
    the clients for Azure DevOps and Bitbucket."
  - "Two paths hold constants that pass through a call or an argument. They are labelled as parameters, and the
    spellings with the values are optional."
  calls:
  - [GET, "/_apis/accounts"]
  - [GET, "/_apis/profile/profiles/me"]
  - [GET, "/projects/{}/repos/{}/sizes"]
  - [GET, "/rest/api/1.0/application-properties"]
  - [POST, "/rest/api/1.0/migration/exports"]
  - [GET, "/rest/api/1.0/migration/exports/{}"]
  - [GET, "/rest/api/1.0/projects"]
  - [GET, "/rest/api/1.0/projects/{}"]
  - [GET, "/rest/api/1.0/projects/{}/repos"]
  - [GET, "/rest/api/1.0/projects/{}/repos/{}"]
  - [GET, "/rest/api/1.0/projects/{}/repos/{}/commits"]
  - [GET, "/rest/api/1.0/projects/{}/repos/{}/pull-requests"]
  - [POST, "/{}/_apis/Contribution/HierarchyQuery"]
  - [POST, "/{}/_apis/accesscontrolentries/{}"]
  - [GET, "/{}/_apis/identities"]
  - [GET, "/{}/_apis/permissions/{}/{}"]
  - [GET, "/{}/_apis/projects"]
  - [GET, "/{}/_apis/projects/{}"]
  - [PATCH, "/{}/_apis/serviceendpoint/endpoints/{}"]
  - [GET, "/{}/{}/_apis/build/builds"]
  - [POST, "/{}/{}/_apis/build/builds"]
  - [GET, "/{}/{}/_apis/build/builds/{}"]
  - [GET, "/{}/{}/_apis/build/definitions"]
  - [GET, "/{}/{}/_apis/build/definitions/{}"]
  - [PUT, "/{}/{}/_apis/build/definitions/{}"]
  - [GET, "/{}/{}/_apis/git/repositories"]
  - [GET, "/{}/{}/_apis/git/repositories/{}"]
  - [PATCH, "/{}/{}/_apis/git/repositories/{}"]
  - [GET, "/{}/{}/_apis/git/repositories/{}/commits"]
  - [GET, "/{}/{}/_apis/git/repositories/{}/pullrequests"]
  - [GET, "/{}/{}/_apis/git/repositories/{}/pushes"]
  - [GET, "/{}/{}/_apis/serviceendpoint/endpoints"]
  - [POST, "/{}/{}/_apis/serviceendpoint/endpoints"]
  - [GET, "/{}/{}/_apis/serviceendpoint/endpoints/{}"]
  optional_calls:
  - [POST, "/{}/_apis/accesscontrolentries/2e9eb7ed-3c0a-47d4-87c1-0ffdd275fd87"]
  - [GET, "/{}/_apis/permissions/3e65f728-f8bc-4ecd-8764-7e378b19bfa7/2"]

- repo: DesarrolloAntonio/Shiori-Android-Client
  commit: "084f6347ed2b958de5916311a9e848df9b59617e"
  scope:
  - data/src/main/
  - network/src/main/
  notes:
  - "An Android application in Kotlin. Most methods of its Retrofit interface take a whole URL, which the
    repositories build from the account's server."
  calls:
  - [DELETE, "/api/accounts"]
  - [GET, "/api/accounts"]
  - [POST, "/api/accounts"]
  - [PUT, "/api/accounts"]
  - [DELETE, "/api/bookmarks"]
  - [GET, "/api/bookmarks"]
  - [POST, "/api/bookmarks"]
  - [PUT, "/api/bookmarks"]
  - [POST, "/api/login"]
  - [POST, "/api/logout"]
  - [PUT, "/api/tags"]
  - [POST, "/api/v1/auth/login"]
  - [PUT, "/api/v1/bookmarks/cache"]
  - [POST, "/api/v1/bookmarks/sync"]
  - [GET, "/api/v1/bookmarks/{}"]
  - [GET, "/api/v1/bookmarks/{}/readable"]
  - [GET, "/api/v1/tags"]
  - [GET, "/system/liveness"]
  optional_calls:
  - [GET, "/bookmark/{}/ebook"]
  routes: []
