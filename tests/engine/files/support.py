from engine.files import parse_table
from engine.limits import Limits
from graphs.readwrite import NO_TABLES

CLEAN = "size,rooms,price\n1.5,2,30\n2.25,3,-45.5\n4,1,60\n3.5,5,20\n"


VALUES = {"size": [1.5, 2.25, 4, 3.5], "rooms": [2, 3, 1, 5], "price": [30, -45.5, 60, 20]}


HEADER, BODY = CLEAN.split("\n", 1)


def read(content, **limits):
    return parse_table(
        content.encode() if isinstance(content, str) else content,
        "mine.csv",
        Limits(**limits),
        refusals=NO_TABLES,
    )


def numbers(table):
    return {column.name: column.numbers.tolist() for column in table.columns if column.kind == "numbers"}
