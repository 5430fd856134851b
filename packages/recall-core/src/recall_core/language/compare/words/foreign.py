"""Enough of other languages to see a negation or one changed choice. None is a common English word."""

FOREIGN_GRAMMAR = {
    "permission": "puedes, pode, peux, darfst, kannst, puoi, можно, 可以",
    "change": """ahora, a partir de ahora, agora, a partir de agora, désormais, maintenant, dorénavant,
        jetzt, ab jetzt, ab sofort, doch, adesso, теперь, 今後, これから, 现在, 以后, 이제, 앞으로""",
    "condition": "si, cuando, quando, quand, wenn, если, когда",
    "place": "en, para, em, dans, pour, auf, für, nel, nei, в, на, для",
    "choosing": """usa, usar, usas, usamos, utiliza, utilise, utiliser, utilisez, verwende, benutze, nutze,
        verwenden, gebruik, con, avec, mit, используй, 使用, 使, 用, 사용""",
    "conjunction": "y, und, et, oder, ou, и, или, 和",
    "obligation": """siempre, sempre, toujours, immer, altijd, всегда, por favor, bitte, debe, deben, deve,
        doit, doivent, muss, müssen, recuerda, 必ず, 常に, 总是, 始终, 必须, 一定要, 请, 要, 항상,
        반드시""",
    "filler": """el, la, los, las, un, una, de, del, que, um, uma, dos, le, les, des, du, une, ne, der, die,
        das, den, dem, ein, eine, einen, il, gli, di, het, todas, nur, noch, tous, alle, cada, chaque, jedem,
        hagas, haz, hacer, faça, fais, moi, mir, tu, ich, wir, nous, yo, eu, você, 在, 里, 中, ya te lo dije,
        te lo dije, te lo repito, já falei, já disse, je te l ai dit, wie gesagt, otra vez, de nuevo,
        de novo, nochmal, encore une fois, direkt, directamente, diretamente, directement, 把, 的, 了, 都,
        请你, 은, 는, 을, 를, 로, 으로, 해, 세요, 하""",
}

FOREIGN_IDIOMS = """
    write = escribe, escribir, escribas, escreva, escreve, écris, écrire, schreibe, schreiben, scrivi, пиши,
        書, 写, 작성
    run = 跑, ejecuta, ejecutar, ejecutes, corre, rode, lance, ausführen, запускай, 実行, 运行, 실행
    answer = responda, contesta, antworte, rispondi, отвечай, 回答, 返答, 答, 回复, 답변
    comment = comentario, commentaire, kommentar, commenti, комментарии, コメント, 注释, 주석
    commit = коммит, коммиты, コミット, 提交, 커밋
    message = mensaje, mensagem, mensagens, nachricht, nachrichten, メッセージ, 信息, 메시지
    test = prueba, тесты, テスト, 测试, 테스트
    push = pushen, プッシュ, 推送, 푸시
    ask = pregunta, preguntar, pergunte, demander, fragen, frag, 確認
    before = antes, avant, vor, bevor, prima, перед, 前, 之前
    after = después, depois, après, nach, dopo, после, 後, 之后
    tab = tabulaciones, tabulation, табы, タブ, 制表符, 탭
    space = espacio, espace, leerzeichen, пробелы, スペース, 空格
    indent = indentar, sangría, einrückung, インデント, 缩进
    secret = secreto, segredo, 密钥
    password = contraseña, senha, mot de passe, passwort, пароль, パスワード, 密码
    hardcode = 写死, 硬编码, ハードコード
    command = comando, befehl, コマンド, 命令
    file = archivo, arquivo, fichier, datei, dateien, ファイル, 文件
    short = corta, corto, breve, curta, courte, kurz, кратко, 簡潔, 简短
    code = código, コード, 代码, 코드
    single_quote = comillas simples, aspas simples, guillemets simples, einfache anführungszeichen,
        одинарные кавычки, シングルクォート, 单引号, 작은따옴표
    double_quote = comillas dobles, aspas duplas, guillemets doubles, doppelte anführungszeichen,
        двойные кавычки, ダブルクォート, 双引号, 큰따옴표
    variable = variável, variáveis, variablen, variabili, 変数, 变量, 변수
    global = globalen, globali, グローバル, 全局, 전역
    function = função, fonction, funktion, 関数, 函数, 함수
    name = nombre, nome, namen, 名前, 名称, 이름
    format = formatea, formatear, formatiere, formatieren, フォーマット, 格式化
    branch = rama, ブランチ, 分支, 브랜치
    dependency = dependencia, dépendance, abhängigkeiten, 依存, 依赖, 의존성
    delete = borra, borrar, borres, elimina, elimines, apague, apagar, supprime, lösche, löschen, 削除, 删除
    production = producción, produção, produktion, produzione, 本番, 生产环境
    semicolon = punto y coma, ponto e vírgula, point virgule, semikolon, セミコロン, 分号
"""
