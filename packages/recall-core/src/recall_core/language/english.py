"""The English that search needs beyond Porter's stemmer."""

_STOP_WORDS = """
    a about am an and any are as at be because been being both but by can could did do does doing for from
    had has have having he her here hers herself him himself his how i if in into is it its itself just me
    might my myself of on or our ours ourselves shall she should so some such than that the their theirs
    them themselves then there these they this those to too us very was we were what when where which while
    who whom whose why will with would you your yours yourself
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

# Forms that are also common words of their own, such as "left", "bit" and "saw", are not here.
_IRREGULAR = """
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught
    choose:chose,chosen come:came draw:drew,drawn drive:drove,driven eat:ate,eaten feel:felt find:found
    fly:flew,flown forget:forgot,forgotten freeze:froze,frozen get:got,gotten give:gave,given
    go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held keep:kept
    know:knew,known lose:lost make:made mean:meant meet:met override:overrode,overridden pay:paid
    rebuild:rebuilt rewrite:rewrote,rewritten run:ran say:said see:seen sell:sold send:sent show:shown
    sing:sang,sung sleep:slept speak:spoke,spoken spend:spent take:took,taken teach:taught tell:told
    think:thought throw:threw,thrown understand:understood wear:wore,worn write:wrote,written
    child:children index:indices,indexes man:men person:people woman:women
"""
BASE_FORMS = {
    form: base
    for base, forms in (entry.split(":") for entry in _IRREGULAR.split())
    for form in forms.split(",")
}
