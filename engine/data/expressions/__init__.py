"""The language of computed columns. It has its own parser and a fixed list of functions; no text is run as Python."""

import numpy as np
import pandas as pd

from engine.data.columns import column
from engine.data.expressions.functions import FUNCTIONS
from engine.data.expressions.operators import OPERATORS, check_comparable
from engine.data.expressions.parser import parse
from engine.data.expressions.values import Value
from engine.errors import InputError


def evaluate(text: str, table: pd.DataFrame, *, strict: bool = False) -> Value:
    """One value for each row, missing where arithmetic has no finite answer. `strict` refuses likely slips too."""
    stack: list[Value] = []
    with np.errstate(all="ignore"):
        for action, operand, count in parse(text):
            if action == "column":
                stack.append(_column_value(table, str(operand)))
            elif action == "constant":
                stack.append(Value.constant(operand, len(table)))
            else:
                stack, arguments = stack[: len(stack) - count], stack[len(stack) - count :]
                for other in arguments[1:] if strict and operand in ("==", "!=", "in") else ():
                    check_comparable(arguments[0], other)
                compute = OPERATORS[str(operand)] if action == "operator" else FUNCTIONS[str(operand)].compute
                stack.append(compute(*(arguments or [Value.constant(0.0, len(table))])))
    return stack[0]


def _column_value(table: pd.DataFrame, name: str) -> Value:
    try:
        return Value.of(column(table, name))
    except InputError as error:
        if name in table.columns or str(error).endswith("?"):
            raise
        raise InputError(f"{error} If it is meant as text, put it in double quotes.") from error
