"""The client of statstore, a Hive Metastore that keeps statistics and estimates with them."""

from statstore.answers import Column, Description, Estimate, Key, Outcome
from statstore.client import Client
from statstore.errors import Error, InvalidInputError, LoginError, NotFoundError, UnavailableError
from statstore.extension import EXTENSION, extension_jar
from statstore.runs import Run

__all__ = [
    "EXTENSION",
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
    "extension_jar",
]
