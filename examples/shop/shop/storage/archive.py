def archive_finished() -> int:
    from shop.services.orders import visible_orders

    return len(visible_orders(is_staff=True))
