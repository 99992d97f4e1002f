import os

import httpx
import psycopg
from fastapi import FastAPI
from kafka import KafkaProducer

app = FastAPI()
events = KafkaProducer(bootstrap_servers="kafka:9092")


@app.post("/orders/{item}")
def place_order(item: str) -> None:
    httpx.post(f"{os.environ['STOCK_URL']}/items/{item}/reserve").raise_for_status()
    with psycopg.connect(os.environ["DATABASE_URL"]) as database:
        database.execute("insert into orders (item) values (%s)", [item])
    events.send("order.placed", item.encode())
