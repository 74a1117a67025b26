"""A generator for each op. It draws shapes and attributes from a Case, and returns the outputs."""

from . import elementwise, moving, sums
from .case import GENERATORS, Case
from .delegated import DELEGATED

__all__ = ["DELEGATED", "GENERATORS", "Case", "elementwise", "moving", "sums"]
