"""Exact arithmetic on Kubernetes quantities, such as "500m" and "2Gi", by the host's library."""

from ._host import consult

Amount = str | int | float | None
"""A quantity. None is 0."""


def add(*amounts: Amount) -> str:
    """The sum."""
    return str(consult("sum-quantities", [[amount, 1] for amount in amounts]))


def times(amount: Amount, factor: int) -> str:
    """The product."""
    return str(consult("sum-quantities", [[amount, factor]]))


def compare(left: Amount, right: Amount) -> int:
    """-1, 0 or 1, as `left` is less than, equal to or more than `right`."""
    return int(consult("compare-quantities", left, right))


def units(amount: Amount) -> int:
    """In whole units, rounded away from zero."""
    return int(consult("quantity-units", amount))


def millis(amount: Amount) -> int:
    """In thousandths, rounded away from zero."""
    return int(consult("quantity-millis", amount))
