from shop.domain.order import Order
from shop.storage.orders import all_orders


def visible_orders(is_staff: bool) -> list[Order]:
    return all_orders() if is_staff else []
