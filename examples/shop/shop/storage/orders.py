import psycopg
from shop.domain.order import JobRequest


def all_orders() -> list[JobRequest]:
    with psycopg.connect("dbname=orders") as connection:
        return [JobRequest(*row) for row in connection.execute("SELECT id, cents FROM orders")]
