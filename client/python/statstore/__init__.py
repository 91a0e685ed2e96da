"""The client of statstore, a Hive Metastore that keeps statistics and estimates with them."""

from statstore.answers import Column, Description, Estimate, Key, Outcome
from statstore.client import Client
from statstore.errors import Error, InvalidInputError, LoginError, NotFoundError, UnavailableError
from statstore.runs import Run

__all__ = [
    "Client",
    "Column",
    "Description",
    "Error",
    "Estimate",
    "InvalidInputError",
    "Key",
    "LoginError",
    "NotFoundError",
    "Outcome",
    "Run",
    "UnavailableError",
]
