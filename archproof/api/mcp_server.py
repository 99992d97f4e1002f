"""Every operation as an MCP tool."""

import json
from typing import Any

import anyio.to_thread
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from archproof import __version__
from archproof.api.abridging import abridged
from archproof.api.principals import LOCAL_USER, Principal, dispatch
from archproof.engine.context import RequestContext
from archproof.model.errors import ArchproofError, failure_json
from archproof.operations.about import tools

INSTRUCTIONS = (
    "archproof checks code against the architecture that its team declared in architecture.ag."
    " Before you add a dependency, ask get_rules_for_file. After an edit, call check_file; before"
    " you finish, check_repo. For a violation, explain_violation says what to change, and"
    " recheck_scope whether that worked. Repair the code: changing the spec, a waiver or the"
    " baseline to get a pass is a person's decision."
)
_Context = ServerRequestContext[Any]


def mcp_server(context: RequestContext) -> Server[Any]:
    async def list_tools(exchange: _Context, _: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=tool.name,
                    description=tool.description,
                    input_schema=tool.input,
                    output_schema=tool.output,
                    annotations=types.ToolAnnotations(read_only_hint=tool.access == "read"),
                )
                for tool in tools()
            ]
        )

    async def call_tool(
        exchange: _Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        principal = LOCAL_USER if exchange.request is None else exchange.request.state.principal
        return await anyio.to_thread.run_sync(_result, call, context, principal)

    return Server(
        "archproof",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _result(
    call: types.CallToolRequestParams, context: RequestContext, principal: Principal
) -> types.CallToolResult:
    try:
        answer = dispatch(call.name, json.dumps(call.arguments or {}), context, principal).as_json()
    except ArchproofError as error:
        answer = failure_json(error)
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=abridged(answer))],
        structured_content=answer,
        is_error=bool(answer.get("error")),
    )


async def serve_stdio(context: RequestContext) -> None:
    server = mcp_server(context)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
