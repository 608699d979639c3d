"""Checks of the derivatives of a link or loss written in Python."""

from . import _native
from ._functions import LinkLike, LossLike
from ._own import OwnLink, OwnLoss


def check_link(link: LinkLike) -> None:
    """Compares a link's derivatives with finite differences. A ValueError says which one is wrong, and where.

    >>> import numpy as np, sindex
    >>> check_link(sindex.Link(np.sin, np.cos, np.sin))  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    ValueError: the link's second derivative at z = ...
    """
    _native.check_link(OwnLink(link))


def check_loss(loss: LossLike) -> None:
    """Compares a loss's derivatives with finite differences. A ValueError says which one is wrong, and where.

    >>> import sindex
    >>> check_loss(sindex.Loss(lambda s, y: (s - y) ** 4, lambda s, y: 4 * (s - y) ** 3))
    """
    _native.check_loss(OwnLoss(loss))
