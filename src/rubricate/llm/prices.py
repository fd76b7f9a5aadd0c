"""Finds what a call to a model would cost."""

from rubricate.core.models import Model
from rubricate.core.providers import PROVIDERS, usual_url


def price_of(model: Model, input_tokens: int, output_tokens: int) -> float | None:
    """Give the dollars by the config's prices, or else by the list prices at the model's server."""
    if (model.input_price, model.output_price) != (None, None):
        read, written = model.input_price or 0, model.output_price or 0
        return (input_tokens * read + output_tokens * written) / 1e6
    provider = PROVIDERS.get(model.provider)  # the demo's models have none
    url = model.base_url or (provider and usual_url(provider)) or ""
    if not url.startswith("https://"):
        return None
    # It is slow to load. It reads the table that it was shipped with, and never goes online.
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    try:
        return float(calc_price(usage, model.model, provider_api_url=url).total_price)
    except LookupError:
        return None
