"""Explicit markers in languages other than English, whose grammar the classifier does not read."""

import re

from recall_core.features.capture.classifier.lexicon.notation import either, whole_words


def _markers(spaced: str, unspaced: str) -> re.Pattern[str]:
    """Chinese and Japanese have no spaces, so their markers match inside words."""
    return re.compile(f"{whole_words(spaced)}|{either(unspaced)}")


# Each list runs in the order Spanish, Portuguese, German, French, Russian, others; then Chinese, Japanese
# and Korean.

STANDING = _markers(
    """
    a partir de (?:ahora|hoy) | de (?:ahora|aqu[ií]) en adelante | en adelante | recuerda que | como regla
    | a partir de (?:agora|hoje) | daqui (?:pra|para|em) (?:a )?(?:frente|diante) | de agora em diante
    | lembre(?:-se)? (?:de )?que | lembra que
    | ab (?:jetzt|sofort|heute) | von (?:nun|jetzt) an | (?:zu)?künftig | in zukunft | merke? dir
    | [àa] partir de maintenant | d[ée]sormais | dor[ée]navant | [àa] l'avenir | (?:retiens|souviens-toi) que
    | отныне | впредь | с (?:этого момента|сегодняшнего дня) | запомни(?:те)? | в дальнейшем | на будущее
    | d'ora in (?:poi|avanti) | da (?:ora|adesso) in (?:poi|avanti) | vanaf nu | voortaan | od teraz | odteraz
    | bundan (?:sonra|böyle) | från och med nu | mulai sekarang | từ (?:giờ|nay) | відтепер | надалі
    """,
    """
    (?:^|[，,]|另外|还有|请)(?:以后|以後|今后)(?!再|有空|会)
    | 从(?:现在|今天)(?:开始|起) | 从今(?:以|往)后 | 记住[，,：:]
    | 请记住
    | 今後(?!の) | これからは | 以降は | 次回から | 覚えて(?:おいて|ください)
    | 앞으로는? (?!가|이동) | 이제부터
    """,
)

ALWAYS = _markers(
    """
    siempre | nunca | jam[aá]s | sempre | jamais | immer(?! noch| wieder) | nie | niemals | grundsätzlich
    | toujours | всегда | никогда | sin excepci[oó]n | sem exce[cç][aã]o | ausnahmslos | sans exception
    | altijd | nooit | zawsze | nigdy | завжди | ніколи
    """,
    """
    永远 | 始终 | 一律 | 总是 | 每次(?=你|提交|修改|改|写|回) | 只用 | 统一 | 禁止
    | 常に | 必ず | 絶対に | 毎回 | 統一
    | 항상 | 절대
    """,
)

_ROMANCE_ORDER = either("""
    us[ae]s? | utili[zs][ae][sz]? | escrib[ea]s? | escrev[ae] | resp[oó]nd[ea](?:me|s)? | ejecut[ae]s?
    | rod[ae]
    | execut[ae] | ha(?:z|gas) | fa[çc]a | pon(?:gas)? | toques? | subas | añad(?:e|as) | modifiques?
    | edites?
    | pregunta(?:me)? | pergunte | coloque | adicione | r[ée]ponds(?:-moi)? | [ée]cris | lance | fais | mets
    | ajoute | demande(?:-moi)?
""")
_GERMAN_ORDER = either("""
    (?:be)?nutze? | verwende | schreibe? | antworte | führe | frage? | committe | pushe | ändere | bitte
""")
_OPENING = r"(?:^|(?<=, )|(?<=^[yeи] )|(?<=^et )|(?<=^und )|(?<=favor ))"

#: Shows that a sentence with "always" or "never" is an order and not a complaint.
ORDER = _markers(
    rf"""
    {_OPENING}(?:(?:siempre|nunca|jam[aá]s|sempre|jamais) {_ROMANCE_ORDER}
    | {_ROMANCE_ORDER} (?:siempre|sempre|toujours) | (?:ne |n')\w+(?<!t)(?<!rche)(?<!onne) jamais
    | (?:toujours|ne jamais) \w+(?:er|ir|re) | {_GERMAN_ORDER}
    | (?:immer|nie|niemals) .{{1,80}}(?:verwenden|nutzen|schreiben|ausführen|committen|pushen))
    | bitte (?:immer|nie|niemals) | il ne faut | hay que | tu dois | du (?:sollst|musst|darfst)
    | gebruik | używaj | (?:всегда|никогда не) \w+(?:[аяуе]й|ши|ри|ди|ави|ь)(?:те)?
    | (?:используй|пиши|отвечай|запускай)(?:те)?
    """,
    """
    不要 | 必须 | 请 | 都要 | 一律 | 只用 | ください | ないで | [るう]こと | て(?:ね)?[。！]?$
    | 줘 | 세요 | 지 ?마
    """,
)

#: "We use", or its impersonal equivalent.
PRACTICE = _markers(
    """
    usamos | utilizamos | se (?:usa|utiliza) | escribimos | escrevemos
    | a gente (?:s[oó]|usa|n[aã]o|sempre|nunca) | (?:(?:be)?nutzen|verwenden|schreiben) wir
    | wir (?:(?:be)?nutzen|verwenden|schreiben) | on (?:n')?utilise | nous utilisons | используем | пишем
    | usiamo | gebruiken we | we gebruiken | używamy
    """,
    "我们(?:都|只|统一)?(?:使)?用 | を使ってい(?:ます|る)",
)

#: What conventions are usually about.
CRAFT = _markers(
    """
    commits | mensajes de commit | comentarios | nombres de | comentários | nomes de | mensagens de commit
    | kommentare | \\w+namen | commentaires | noms de | messages de commit | комментарии | коммиты | названия
    """,
    "注释 | 命名 | 提交信息 | コメント | コミットメッセージ",
)

PROJECT_WIDE = _markers(
    """
    en (?:este|nuestro) (?:proyecto|repo|repositorio|equipo) | aqu[ií] | n[eo]s[st][eo] (?:projeto|repo\\w*)
    | in (?:diesem|unserem) (?:projekt|repo|team) | bei uns | dans (?:ce|notre) (?:projet|d[ée]p[ôo]t|repo)
    | chez nous | в (?:этом|нашем) (?:проекте|репозитории) | у нас | in questo (?:progetto|repo)
    | in dit project | w tym projekcie | projeto (?:inteiro|todo) | todo (?:el|o) pro[yj]ec?to
    | im ganzen projekt | tout le projet
    """,
    "(?:这个|本|我们的?)(?:项目|仓库|团队) | この(?:プロジェクト|リポジトリ|アプリ)では | うちでは",
)

MOMENTARY = _markers(
    """
    por ahora | de momento | esta vez | por hoy | por enquanto | de[sz]?[st]{1,2}a vez | por hoje
    | vorerst | erstmal | diesmal | nur heute | pour l'instant | pour le moment | cette fois
    | пока что | на этот раз | в этот раз | per ora | questa volta | deze keer | voor nu | tym razem
    | na razie
    """,
    "这次 | 暂时 | 先不 | 先别 | 今回 | とりあえず | 一旦 | 이번만 | 이번에는 | 일단",
)

#: A question, a complaint, a plan or somebody else's words.
NOT_A_RULE = _markers(
    """
    por qu[eé] | falla | me (?:sale|da) | no funciona | dice | dijo | el usuario
    | bot[oó]n
    | (?:haz|fa[çc]a(?: com)?) que | aparece | um erro | un error
    | d[aá] erro | n[aã]o funciona | trava | disse | o usu[aá]rio
    | bot[aã]o
    | warum | stürzt | hängt | sagt | vielleicht | funktioniert nicht | sichtbar
    | fehler | fehl | nichts mehr
    | pourquoi | plante | ne (?:marche|fonctionne) | peut-être | bouton
    | пока | сейчас | почему | падает | не работает | говорит | возможно | кнопк\\w+
    | сделай так
    """,
    """
    为什么 | 是不是 | 怎么 | 吗 | 报错 | 再说 | 可能 | 按钮 | 用户点击
    | なぜ | ですか | ますか | かも | 予定 | 落ち | ボタン | 遷移 | 表示され
    """,
)

FORBIDS = _markers(
    """
    nunca | jam[aá]s | no uses | n[aã]o us[ae] | en (?:vez|lugar) de | em vez de | nie(?:mals)? | keine?
    | nicht
    | statt | jamais | au lieu de | никогда | не | вместо
    """,
    "不要 | 禁止 | 别用 | ないで | ではなく",
)

UNIVERSAL = _markers(
    """
    en todos (?:mis|los) proyectos | em todos os (?:meus )?projetos | in all(?:en)? (?:meinen )?projekten
    | dans tous (?:mes|les) projets | во всех (?:моих )?проектах
    """,
    "所有的?项目 | (?:すべて|全て)のプロジェクト",
)
