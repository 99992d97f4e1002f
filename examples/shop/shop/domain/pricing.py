import requests
from shop.domain.order import JobRequest


def in_euros(order: JobRequest) -> float:
    return order.cents / 100 * requests.get("https://rates.example/usd-eur").json()
