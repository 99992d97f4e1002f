from acme_money import format_cents
from fastapi import FastAPI
from orders import store

app = FastAPI()


@app.post("/orders", status_code=201)
def place_order(order: dict):
    return {"id": store.insert(order["cents"]), "total": format_cents(order["cents"])}


@app.get("/orders/{order_id}")
def get_order(order_id: int):
    return {"id": order_id, "total": format_cents(store.cents_of(order_id))}
