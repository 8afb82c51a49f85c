from engine.files import parse_table
from engine.limits import Limits
from engine.tables import prepare

FLATS = """id,Owner,Floor Area,city,sold,price,train
1,Ann,50,Oslo,2024-01-01,100,T
2,Bo,60,lima,2024-01-02,90,F
3,Cy,?,Rome,2024-01-03,150,T
4,Di,80,Lima,2024-01-04,120,T
5,Ed,75,Rome,2024-01-05,110,F
6,Flo,40,Oslo,2024-01-06,95,T
"""


def table(text):
    return parse_table(text.encode(), "mine.csv", Limits())


def load(text, **choices):
    return prepare(table(text), **{"limits": Limits(), **choices})


def written(**columns):
    rows = zip(*columns.values(), strict=True)
    return ",".join(columns) + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
