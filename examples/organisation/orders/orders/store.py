import psycopg


def insert(cents):
    with psycopg.connect() as database:
        query = "INSERT INTO orders (cents) VALUES (%s) RETURNING id"
        return database.execute(query, [cents]).fetchone()[0]


def cents_of(order_id):
    with psycopg.connect() as database:
        return database.execute("SELECT cents FROM orders WHERE id = %s", [order_id]).fetchone()[0]
