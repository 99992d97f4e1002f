"""A change to a GraphQL schema that code builds is a gap, if it is below a field that is used."""

import re

import pytest

from tests.links.handlers.edits import edited

CALLER = """import { gql } from "@apollo/client";
export const USER = gql`query { user(id: 1) { name } }`;
"""
STRAWBERRY = {
    "app/schema.py": """import strawberry
from app.types import Filter, Shop, User as Person
@strawberry.type
class Query:
    @strawberry.field(description="One user")
    def user(self, id: int, filter: Filter | None = None) -> Person:
        return load(id)
    @strawberry.field
    def shop(self) -> Shop: ...
""",
    "app/types.py": """import strawberry
@strawberry.type
class User:
    name: str
    homes: list["Home"]
@strawberry.type
class Home:
    zip: str
@strawberry.input
class Filter:
    text: str
@strawberry.type
class Shop:
    title: str
""",
}
GRAPHENE = {
    "schema.py": """import graphene
class Node(graphene.Interface):
    id = graphene.ID()
class User(graphene.ObjectType):
    class Meta:
        interfaces = (Node,)
    name = graphene.String(required=True)
class Query(graphene.ObjectType):
    user = graphene.Field(Node, id=graphene.Int())
    def resolve_user(root, info, id):
        return load(id)
"""
}
NEST = {
    "users.resolver.ts": """import { Args, Query, ResolveField, Resolver } from "@nestjs/graphql";
import { User } from "./user";
@Resolver(() => User)
export class Users {
  @Query(() => User)
  user(@Args("id") id: number) { return load(id); }
  @Query(() => String)
  health() { return "ok"; }
  @ResolveField(() => String)
  avatar() { return ""; }
}
""",
    "user.ts": """import { Field, ObjectType } from "@nestjs/graphql";
import Paginated from "./pages";
@ObjectType()
export class Friends extends Paginated(String) {}
export enum Role { ADMIN, GUEST }
@ObjectType()
export class User {
  @Field() name: string;
  @Field(() => Role) role: Role;
  @Field(() => Friends) friends: Friends;
}
""",
    "pages.ts": """import { Field, ObjectType } from "@nestjs/graphql";
export default function pageOf(Item) {
  @ObjectType({ isAbstract: true })
  abstract class Page { @Field(() => [Item]) nodes: unknown[]; }
  return Page;
}
""",
}
CHOCOLATE = {
    "Query.cs": """using HotChocolate;
public class Query {
  public User GetUser(int id, [Service] Store store) => store.Load(id);
}
public record User(string Name, int Age);
public class Store { public int Size { get; set; } }
public class UserType : ObjectType<User> {
  protected override void Configure(IObjectTypeDescriptor<User> d) { d.Field("age").Name("years"); }
}
"""
}
OBJECTS = {
    "schema.js": """import { GraphQLObjectType, GraphQLString } from "graphql";
const User = new GraphQLObjectType({ name: "User", fields: { name: { type: GraphQLString } } });
export const root = new GraphQLObjectType({
  name: "Query",
  fields: { user: { type: User, resolve: (_, { id }) => load(id) } },
});
"""
}
APOLLO = {
    "schema.ts": """import { gql } from "apollo-server";
import { FIELDS } from "./fields";
export const typeDefs = gql`type Query { user(id: ID): User } type User { id: ID ${FIELDS} }`;
export const resolvers = { Query: { user(_, { id }) { return load(id); } } };
""",
    "fields.ts": 'const AGE = "age: Int";\nexport const FIELDS = `name: String ${AGE}`;\n',
}
ARIADNE = {
    "schema.py": """from ariadne import QueryType
from fields import FIELDS
type_defs = f"type Query {{ user(id: ID): User }} type User {{ id: ID {FIELDS} }}"
query = QueryType()
@query.field("user")
def user(_, info, id): ...
""",
    "fields.py": 'FIELDS = "name: String"\nLIMIT = 5\n',
}


def gaps_after(system, files, edits):
    system.edit("users", edited(files, edits))
    verdict = str(system.check("users"))
    return sorted(set(re.findall(r"code builds it, and ([\w ]+ changed)", verdict)))


@pytest.mark.parametrize(
    ("files", "changes"),
    [
        (
            STRAWBERRY,
            {
                ("name: str", "label: str"): "User",
                ("zip: str", "zip: int"): "Home",
                ("id: int", "id: str"): "its resolver",
                ("text: str", "text: str\n    shop: int"): "Filter",
                ("name: str", "name: str\n    age: int"): None,
                ("title: str", "title: int"): None,
                ("load(id)", "find(id)"): None,
                ("One user", "A user"): None,
            },
        ),
        (GRAPHENE, {("required=True", ""): "User", ("load(id)", "find(id)"): None}),
        (
            NEST,
            {
                ("@Field() name", "@Field({ nullable: true }) name"): "User",
                ("GUEST", "VISITOR"): "Role",
                ("nodes", "items"): "pageOf",
                ("avatar", "picture"): "Users",
                ("health", "ping"): None,
            },
        ),
        (
            CHOCOLATE,
            {("string Name, ", ""): "User", ("years", "y"): "UserType", ("Size", "N"): None},
        ),
        (OBJECTS, {("{ name: {", "{ label: {"): "User", ("load(id)", "find(id)"): None}),
        (
            APOLLO,
            {
                ("age: Int", ""): "AGE",
                (" ${FIELDS}", ""): "what is inserted into a type",
                ("load(id)", "find(id)"): None,
            },
        ),
        (ARIADNE, {("name: String", "label: String"): "FIELDS", ("= 5", "= 6"): None}),
    ],
    ids=["strawberry", "graphene", "nest", "hotchocolate", "graphql-js", "apollo", "ariadne"],
)
def test_a_change_below_a_used_field_is_a_gap(system, files, changes):
    system.add("users", files)
    system.add("web", {"a.ts": CALLER})
    found = {(old, new): gaps_after(system, files, {old: new}) for old, new in changes}
    assert found == {edit: [f"{name} changed"] if name else [] for edit, name in changes.items()}


def test_without_a_consumer_there_is_no_gap(system):
    system.add("users", STRAWBERRY)
    system.add("web", {"a.ts": CALLER.replace("user(id: 1) { name }", "shop { title }")})
    assert gaps_after(system, STRAWBERRY, {"name: str": "label: str"}) == []


def test_a_generated_file_is_compared_in_place_of_the_classes_unless_it_is_stale(system):
    text = "type Query {\n  user(id: Int): User\n}\ntype User { name: String homes: [String] }"
    files = STRAWBERRY | {"schema.graphql": text}
    system.add("users", files)
    system.add("web", {"a.ts": CALLER})
    assert gaps_after(system, files, {"homes": "places"}) == []
    assert gaps_after(system, files, {"homes: list": "places: list"}) == ["User changed"]
