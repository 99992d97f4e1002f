import pytest

from archproof.extract.orm.tables.sql import HOLE, references


def tables(text, is_sql=True):
    return sorted(f"{use.kind[0]} {use.name}" for use in references(text, is_sql))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("select * from shop.orders o join `items` i on 1 = 1", ["r items", "r orders"]),
        ("with orders as (select * from orders) select * from orders", ["r orders"]),
        ("with recursive n as (select 1 union all select 1 from n) select * from n", []),
        (
            "with gone as (delete from a returning *) insert into b select * from gone",
            ["w a", "w b"],
        ),
        ("select * from generate_series(1, 9) g, unnest(x), a t for update of t", ["r a"]),
        ("select now() from dual", []),
        ("select * from information_schema.tables, pg_class, duals", ["r duals"]),
        ("select * into #scratch from a", ["r a"]),
        ("update o set n = 1 from orders o join users u on 1 = 1", ["r users", "w orders"]),
        ("delete o from orders o join users u on 1 = 1", ["r users", "w orders"]),
        ("delete from a using b where a.id in (select id from a)", ["r a", "r b", "w a"]),
        ("merge into a using b on 1 = 1 when matched then update set n = 1", ["r b", "w a"]),
        ("truncate a, b", ["w a", "w b"]),
        ("replace into a values (?, ?1, $2, :n, @n, %s, %(n)s, #{n}, :#{#a.b})", ["w a"]),
        ("insert or ignore into a (n) values (x::int) on conflict do nothing", ["w a"]),
        ("copy a (n) from stdin", ["w a"]),
        (
            "-- name: List\nselect ';' /* from b */ from a; drop table c; delete from d",
            ["r a", "w d"],
        ),
        ("select * from a where path = '\\' and b in (select 'x' from b)", ["r a", "r b"]),
        ("create trigger t after insert on a begin delete from b; delete from c; end", []),
        (f"select * from a where n = 1 {HOLE} order by {HOLE} {HOLE}", ["r a"]),
        (f"select * from a_{HOLE} join b on 1 = 1", ["r None", "r b"]),
        ("select * from ${table}", ["r None"]),
        (f"select n {HOLE}", ["r None"]),
        ("update set from (", ["w None"]),
        ("insert into a values " + "(1), " * 100_000 + "(1)", ["w a"]),
        ("select " + "(" * 5_000, ["r None"]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_statement_gives_its_tables(text, expected, caplog):
    assert tables(text) == expected
    assert not caplog.records


@pytest.mark.parametrize(
    "text",
    [
        "Select a file from the list",
        "select one from these",
        "Select one (* = required) from the list below",
        "Update your password to set a new one",
        "Delete from cart",
        "Insert coin into slot",
        "with love as always",
        "MERGE (n:Order {id: $id})",
        "DELETE /orders/1",
        "SELECT",
    ],
)
def test_a_sentence_is_no_statement(text):
    assert tables(text, is_sql=False) == []
