"""Spring Cloud's and Eureka's look-ups in a registry. An instance's host is its service's id."""

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import Handle, Text, Value

rules = Rules()


@rules.type("{,Reactive,Eureka,Consul}DiscoveryClient {,Ribbon}LoadBalancerClient EurekaClient")
def _registry(call: Call) -> Value:
    return Handle("registry")


@rules.call("registry:{choose,getNextServerFromEureka,getApplication,getInstances{,ByVipAddress}}")
def _look_up(call: Call) -> Value:
    """A list of instances counts as one, since it does not matter which is picked."""
    return Handle("instance", {"<id>": call.given(0)})


rules.ignore("instance:{isEmpty,isNotEmpty,isPresent,size,isSecure,getMetadata}")


@rules.call("instance:{map,flatMap,forEach,ifPresent}")
def _with_instance(call: Call) -> Value:
    return call.run(call.given(0), call.receiver)


@rules.call("instance:get{Host,HostName,IPAddr,ServiceId,AppName,VIPAddress}")
@rules.value("instance:{host,hostName,ipAddr,serviceId}")
def _host(call: Call) -> Value:
    return call.handle.fields["<id>"]


@rules.call("instance:getPort")
@rules.value("instance:port")
def _port(call: Call) -> Value:
    return "80"  # Only the registry knows it, and the id alone says who is called.


@rules.call("instance:getUri")
@rules.value("instance:uri")
def _uri(call: Call) -> Value:
    return Text(("http://", _host(call)))


@rules.call("instance:getHomePageUrl")
@rules.value("instance:homePageUrl")
def _home_page(call: Call) -> Value:
    return Text((_uri(call), "/"))
