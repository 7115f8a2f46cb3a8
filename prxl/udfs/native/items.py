"""Alpha and its interval, as in prxl.reliability.

ITEMREL refuses every block that the add-in refuses, and also a few odd ones that it accepts.
"""

from prxl.core.screening import FEWEST_STUDENTS, SURELY_POINTS
from prxl.reliability import item_screening as screening
from prxl.reliability.item_screening import FEWEST_COUNTED, FEWEST_FOR_SUBTOTAL, FEWEST_PARTS
from prxl.udfs.declaration import literal
from prxl.udfs.native.readers import each_cell
from prxl.udfs.native.steps import Formula
from prxl.udfs.native.syntax import let

_NO_ITEMS = "id", "no", "total", "score", "sum", "grade", "year", "age", "class", "form"


def _end(side: str) -> str:
    ratio = f"F.INV((1{side}level)/2,students-1,(students-1)*(items-1))"
    return f"IF(AND(students=INT(students),items=INT(items)),1-(1-rel)*{ratio},#NUM!)"


RELBAND = Formula({}, (_end("+"), _end("-")))


def _for_each_item(term: str, block: str = "marks") -> str:
    own = let({"own": f"CHOOSECOLS({block},item)"}, term)
    return f"MAP(SEQUENCE(1,COLUMNS({block})),LAMBDA(item,{own}))"


def _row_sums(block: str) -> str:
    return f"MMULT({block},SEQUENCE(COLUMNS({block}),1,1,0))"


# A blank is -1 until the rule for blanks has been applied.
_SCORE = (
    'IF(TRIM(words)="",-1,IF(ISLOGICAL(cell),1*cell,'
    "LET(number,PRXL_NUMBER(cell,words,FALSE),IF(number<0,#NUM!,number))))"
)
# As in the add-in, one weighted sum stands for each column.
_IS_SUBTOTAL = let(
    {"span": "TRANSPOSE(edges)-edges", "gap": "TRANSPOSE(upto)-upto-SUM(own*weights)"},
    f"SUM((ABS(gap)<=1E-11*MAX(upto))*(span>={FEWEST_PARTS})"
    "*((TRANSPOSE(edges)<item)+(edges>=item)))>0",
)
_IS_NO_ITEM = (
    f"IF(AND(ROWS(own)>={FEWEST_COUNTED},ROWS(UNIQUE(own))>2),"
    "1*OR(CORREL(own,SEQUENCE(ROWS(own)))>1-1E-9,"
    f"AND(width>{FEWEST_PARTS},IFERROR(CORREL(own,sums-own),0)>0.998),"
    f"IF(ROWS(own)>={FEWEST_FOR_SUBTOTAL},{_IS_SUBTOTAL},FALSE)),0)"
)
# The next three follow `likely_not_given`, `_are_unrelated` and `_options_and_marks`.
_NOT_GIVEN = let(
    {
        "takers": _for_each_item("SUM(own)", "answered"),
        "missing": "students-takers",
        "sparse": f"1*(missing>=MAX({screening.MANY_BLANKS}*students,{FEWEST_STUDENTS}))",
        "expected": "TRANSPOSE(takers*sparse)*takers*sparse/students",
        "apart": f"(MMULT(TRANSPOSE(answered),answered)<{screening.HARDLY_ANY}*expected)"
        f"*(expected>={FEWEST_STUDENTS}/2)",
        "jumps": f"{screening.JUMP}*MAX(missing*(1-sparse))<=MIN(missing+(1-sparse)*1E+99)",
        "rest": "MMULT(marks,TRANSPOSE(1-sparse))",
        "of_takers": "MMULT(TRANSPOSE(rest),answered)",
        "lead": "of_takers/takers-(SUM(rest)-of_takers)/(missing+(missing=0))",
    },
    f"SUM(apart)+jumps*SUM(sparse*(lead<={screening.WEAKER}*STDEV.P(rest)+1E-9))>0",
)
_ARE_UNRELATED = let(
    {
        "means": _for_each_item("AVERAGE(FILTER(own,own>=0))", "sat"),
        "deviations": _for_each_item("STDEV.P(FILTER(own,own>=0))", "sat"),
        "varies": "1*(deviations>1E-9)",
        "standard": "answered*varies*(marks-means)/(deviations+1-varies)",
        "answers": "MMULT(answered,TRANSPOSE(varies))",
        "products": f"SUM({_row_sums('standard')}^2)-SUM(standard^2)",
    },
    f"AND(students>=2*{FEWEST_FOR_SUBTOTAL},SUM(varies)>={FEWEST_COUNTED},"
    f"products<{screening.LEAST_CORRELATION}*SUM(answers*(answers-1)))",
)
_MARKED_OPTIONS = (
    f"IF(MAX(own)<{screening.FEWEST_OPTIONS},0,SUM(MAP(UNIQUE(own),LAMBDA(pick,"
    "1*AND(SUM(1*(own=pick))>2,SUM(1*(own<>pick))>2,"
    "SUM(1*(ABS(signs-SUM(weights*(own=pick)))<1E-9))>0)))))"
)
_BLOCK = {
    "entries": f'MAP(responses,responses&"",LAMBDA(cell,words,{_SCORE}))',
    "top_row": "TAKE(entries,1)",
    "worded": 'AND(SUM(LEN(TAKE(responses,1)&""))>0,'
    "SUM(MAP(top_row,LAMBDA(entry,IF(ISNUMBER(entry),1*(entry>=0),0))))=0)",
    "numbered": "IFERROR(AND(SUM(1*(top_row<>SEQUENCE(1,COLUMNS(entries))))=0,"
    "COLUMNS(entries)>MAX(2,CHOOSECOLS(DROP(entries,1),COLUMNS(entries)))),FALSE)",
    "body": "IF(OR(worded,numbered),DROP(entries,1),entries)",
    "used": _for_each_item("MAX(own)>=0", "body"),
    "sat": f"FILTER(FILTER(body,{_row_sums('1*(body>=0)')}>0),used)",
    "marks": "sat*(sat>0)",
    "answered": "1*(sat>=0)",
    "students": "ROWS(marks)",
    "width": "COLUMNS(marks)",
    "sums": _row_sums("marks"),
    "tops": _for_each_item("MAX(own)"),
    "unstated": 'IF(ISOMITTED(max_points),TRUE,TRIM(CONCAT(max_points))="")',
    "stated": each_cell("max_points", "PRXL_NUMBER(cell,words,FALSE)"),
    "limits": f"IF(unstated,{SURELY_POINTS},IF(ROWS(stated)=1,SUM(stated),"
    "IF(ROWS(stated)=width,TRANSPOSE(stated),#VALUE!)))",
    "weights": "SQRT(SEQUENCE(students)+1)",
    "edges": "SEQUENCE(width+1)-1",
    "signs": _for_each_item("SUM(own*weights)"),
    "upto": "MAP(edges,LAMBDA(edge,SUM(signs*(SEQUENCE(1,width)<=edge))))",
    "headed": f'SUM(MAP(FILTER(TAKE(responses,1)&"",used),tops,LAMBDA(words,top,'
    f"1*AND(top>1,OR(LOWER(TRIM(words))={literal([_NO_ITEMS])})))))",
    "strays": "SUM(1*(tops>limits))+SUM(1*(2*marks<>INT(2*marks)))+(MIN(limits)<=0)"
    "+AND(unstated,SUM(1*(sat=0))=0,MEDIAN(tops)>1)"
    f"+AND(unstated,MAX({_for_each_item('MIN(own)')})>MAX(SMALL(tops,INT((width+1)/2)),1))"
    f"+IF(AND(unstated,MEDIAN(tops)>={screening.FEWEST_OPTIONS}),{_ARE_UNRELATED},0)"
    f"+AND(unstated,students>={FEWEST_FOR_SUBTOTAL},SUM({_for_each_item(_MARKED_OPTIONS)})>1)"
    f'+IF(IF(ISOMITTED(blanks),TRUE,PRXL_WORDS(blanks)=""),{_NOT_GIVEN},0)'
    f"+headed+SUM({_for_each_item(_IS_NO_ITEM)})",
}
ITEMREL = Formula(
    {
        "kept": f'IF(blanks="drop",FILTER(marks,{_row_sums("1*(sat<0)")}=0),marks)',
        "spread": f"IFERROR(VAR.P({_row_sums('kept')}),0)",
        "alpha": f"width/(width-1)*(1-SUM({_for_each_item('VAR.P(own)', 'kept')})/spread)",
    },
    (
        "IF(ROWS(entries)=1,#NUM!,IF(MAX(body)<0,#N/A,"
        "IF(OR(width<2,spread=0),#NUM!,IF(strays>0,#NUM!,alpha))))",
    ),
    only={"method": "alpha", "strata": None},
    lacks="KR-21, strata, or scores finer than half points",
    from_ranges=_BLOCK,
)
