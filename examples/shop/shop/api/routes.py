from fastapi import FastAPI
from shop.services.orders import visible_orders
from shop.storage.orders import all_orders

app = FastAPI()


@app.get("/api/orders")
def orders(is_staff: bool = False):
    return visible_orders(is_staff)


@app.get("/api/revenue")
def revenue():
    return sum(order.cents for order in all_orders())
