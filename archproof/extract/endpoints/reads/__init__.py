"""Which parts of a response its caller reads.

The interpreter finds the calls, and says what names mean. It cannot tell where a value goes, since
it drops whatever leads to no endpoint. So the response is followed forwards through the IR, from
each expression to the one around it. Anything that is not understood there is an escape, and the
caller then counts for all that lies below.

Each module imports only those before it: located, held, clients, models, variables, functions,
failures, following, calls, tracing.
"""
