import os

import psycopg

with psycopg.connect(os.environ["DATABASE_URL"]) as database:
    print(database.execute("select item, count(*) from orders group by item").fetchall())
