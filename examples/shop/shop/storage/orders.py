import psycopg
from shop.domain.order import Order


def all_orders() -> list[Order]:
    with psycopg.connect("dbname=orders") as connection:
        return [Order(*row) for row in connection.execute("SELECT id, cents FROM orders")]
