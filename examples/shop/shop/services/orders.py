from shop.domain.order import JobRequest
from shop.storage.orders import all_orders


def visible_orders(is_staff: bool) -> list[JobRequest]:
    return all_orders() if is_staff else []
