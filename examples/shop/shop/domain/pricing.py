import requests
from shop.domain.order import Order


def in_euros(order: Order) -> float:
    return order.cents / 100 * requests.get("https://rates.example/usd-eur").json()
