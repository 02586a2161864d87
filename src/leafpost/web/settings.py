from msgspec import Struct

from leafpost.infra.ratelimit import Rate


class WebSettings(Struct, frozen=True):
    base_url: str
    environment: str
    trusted_proxy_count: int
    hsts_max_age: int
    rate: Rate
    proxies_images_for_apps: bool
    metrics_token: str
