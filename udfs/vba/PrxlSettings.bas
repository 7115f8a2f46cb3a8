Attribute VB_Name = "PrxlSettings"
' Written by prxl from its catalogue of functions.
Option Explicit
Option Private Module

Public Const PRXL_SERVER As String = "prxl.udfs.addin.server"
Public Const PRXL_STAMP As String = "b6095a6c82ba4e4f"
Public Const PRXL_STALE As String = "#STALE"
Public Const PRXL_MAX_CELLS As Long = 2000000
Public Const PRXL_MAX_CELLS_TEXT As String = "2,000,000"
Public Const PRXL_GROUP_MARK As Long = 30
Public Const PRXL_PART_MARK As Long = 31

Public Function PrxlCommand() As String
    Dim built As String
    built = built & """<Python's folder>\pythonw.exe"" -I -c ""import prxl.udfs.addin.server,xlwings;xlwings.serve('$(CLSID)')"""
    PrxlCommand = built
End Function

Public Function PrxlDllFolder() As String
    Dim built As String
    built = built & "<the environment's folder>\"
    PrxlDllFolder = built
End Function

Public Function PrxlErrorNumber(ByVal key As String) As Long
    Select Case key
    Case "#NULL!": PrxlErrorNumber = 2000
    Case "#DIV/0!": PrxlErrorNumber = 2007
    Case "#VALUE!": PrxlErrorNumber = 2015
    Case "#REF!": PrxlErrorNumber = 2023
    Case "#NAME?": PrxlErrorNumber = 2029
    Case "#NUM!": PrxlErrorNumber = 2036
    Case "#N/A": PrxlErrorNumber = 2042
    Case "#GETTING_DATA": PrxlErrorNumber = 2043
    Case "#SPILL!": PrxlErrorNumber = 2045
    Case "#CONNECT!": PrxlErrorNumber = 2046
    Case "#BLOCKED!": PrxlErrorNumber = 2047
    Case "#UNKNOWN!": PrxlErrorNumber = 2048
    Case "#FIELD!": PrxlErrorNumber = 2049
    Case "#CALC!": PrxlErrorNumber = 2050
    Case "#BUSY!": PrxlErrorNumber = 2051
    End Select
End Function

' A 1 for each argument that gives a result for each of its cells.
Public Function PrxlSpillingArguments(ByVal key As String) As String
    Select Case key
    Case "CUTCHANCE": PrxlSpillingArguments = "111011"
    Case "PRBAND": PrxlSpillingArguments = "11101"
    Case "ROSTERCHANCE": PrxlSpillingArguments = "1110"
    Case "LOCALRANK": PrxlSpillingArguments = "1100"
    Case "SCOREBAND": PrxlSpillingArguments = "100001"
    Case "SCORECHANCE": PrxlSpillingArguments = "110000"
    Case "LEVELCHANCE": PrxlSpillingArguments = "1100"
    Case "LEVELSHARE": PrxlSpillingArguments = "0000"
    Case "CUTACCURACY": PrxlSpillingArguments = "1000"
    Case "SCOREACCURACY": PrxlSpillingArguments = "000000"
    Case "ROSTERACCURACY": PrxlSpillingArguments = "0000"
    Case "RULECHANCE": PrxlSpillingArguments = "0010000"
    Case "RULEACCURACY": PrxlSpillingArguments = "000000"
    Case "SCREENACCURACY": PrxlSpillingArguments = "111101"
    Case "SITTINGSCHANCE": PrxlSpillingArguments = "111111"
    Case "RETESTACCURACY": PrxlSpillingArguments = "111001"
    Case "SCORECHANGE": PrxlSpillingArguments = "1111"
    Case "RANKCHANGE": PrxlSpillingArguments = "11000000"
    Case "GROWTHCHANCE": PrxlSpillingArguments = "11111"
    Case "RELIABLECHANGE": PrxlSpillingArguments = "1111"
    Case "GROUPHITRATE": PrxlSpillingArguments = "11110010"
    Case "GROUPBAND": PrxlSpillingArguments = "10100"
    Case "GROUPSHARE": PrxlSpillingArguments = "10110"
    Case "GROUPGAP": PrxlSpillingArguments = "00000"
    Case "HITRATE": PrxlSpillingArguments = "1110"
    Case "HITRATEAVG": PrxlSpillingArguments = "11"
    Case "ABOVESTANDARD": PrxlSpillingArguments = "1110"
    Case "RETEST": PrxlSpillingArguments = "111"
    Case "REVERSAL": PrxlSpillingArguments = "111"
    Case "COMPARE2": PrxlSpillingArguments = "1111"
    Case "BANDTOL": PrxlSpillingArguments = "11"
    Case "PRMEAN": PrxlSpillingArguments = "11"
    Case "PRSE": PrxlSpillingArguments = "11"
    Case "HITRATETOL": PrxlSpillingArguments = "111"
    Case "RETESTTOL": PrxlSpillingArguments = "111"
    Case "HITRATEREL": PrxlSpillingArguments = "111"
    Case "RETESTREL": PrxlSpillingArguments = "111"
    Case "TESTLENGTH": PrxlSpillingArguments = "111"
    Case "TESTHITRATE": PrxlSpillingArguments = "110000"
    Case "TESTRETEST": PrxlSpillingArguments = "110000"
    Case "TESTREVERSAL": PrxlSpillingArguments = "110000"
    Case "ITEMREL": PrxlSpillingArguments = "00000"
    Case "RELBAND": PrxlSpillingArguments = "1111"
    Case "ITEMSTATS": PrxlSpillingArguments = "000"
    Case "ITEMDIF": PrxlSpillingArguments = "00000"
    Case "SEMTABLE": PrxlSpillingArguments = "00000"
    Case "PERCENTILERANK": PrxlSpillingArguments = "10000"
    Case "SCOREATRANK": PrxlSpillingArguments = "10000"
    Case "EQUATE": PrxlSpillingArguments = "1000000000000"
    Case "EQUATETABLE": PrxlSpillingArguments = "000000000000"
    Case "EQUATESE": PrxlSpillingArguments = "1000000000000"
    Case "EQUATEANCHOR": PrxlSpillingArguments = "100000000000"
    Case "EQUATEANCHORTABLE": PrxlSpillingArguments = "00000000000"
    Case "IRTITEMS": PrxlSpillingArguments = "00000"
    Case "IRTTABLE": PrxlSpillingArguments = "00"
    Case "IRTLINK": PrxlSpillingArguments = "0000"
    Case "EQUATEIRT": PrxlSpillingArguments = "100000"
    Case "PRXLWHY": PrxlSpillingArguments = "0"
    End Select
End Function

' Whether one student's results make a row.
Public Function PrxlGivesRows(ByVal key As String) As Boolean
    Select Case key
    Case "PRBAND": PrxlGivesRows = True
    Case "LOCALRANK": PrxlGivesRows = True
    Case "SCOREBAND": PrxlGivesRows = True
    Case "LEVELCHANCE": PrxlGivesRows = True
    Case "GROUPBAND": PrxlGivesRows = True
    Case "GROUPSHARE": PrxlGivesRows = True
    Case "GROUPGAP": PrxlGivesRows = True
    Case "RELBAND": PrxlGivesRows = True
    End Select
End Function
