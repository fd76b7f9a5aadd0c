"""Common forms of secret, model-written. The values are made at random, and open nothing."""

import base64
import random
import string

_CHANCE = random.Random(2026)
HEX, UPPER = "0123456789abcdef", string.ascii_uppercase + string.digits
MIXED = string.ascii_letters + string.digits


def some(count, alphabet=MIXED):
    return "".join(_CHANCE.choices(alphabet, k=count))


def encoded(size):
    return base64.b64encode(_CHANCE.randbytes(size)).decode()


# Each is a text with <> where the value stands, and the value.
FORMS = [
    ("I used <> and got a 401.", f"sk-proj-{some(48)}_{some(20)}"),
    ("client = Anthropic(api_key='<>')", f"sk-ant-api03-{some(93)}AA"),
    ("[default]\naws_access_key_id = <>", f"AKIA{some(16, UPPER)}"),
    ("The logs show <> twice.", "AKIA" + "QWRTZPLKMNBVCXHG"),
    ("aws_secret_access_key = <>\nregion = eu-west-1", encoded(30)),
    ("git clone https://<>@github.com/shop/cart.git", f"ghp_{some(36)}"),
    (
        "The bot signs in with <>.",
        f"xoxb-{some(12, string.digits)}-{some(13, string.digits)}-{some(24)}",
    ),
    ("Post to https://hooks.slack.com/services/T0A1B2C3D/B4E5F6G7H/<>", some(24)),
    ("https://discord.com/api/webhooks/118273645509182736/<>", some(68)),
    ("https://api.telegram.org/bot6012345678:<>/sendMessage", f"AA{some(33)}"),
    ("stripe.api_key = <>", f"sk_test_{some(24)}"),
    ("The endpoint's signing value is <>", f"whsec_{some(32)}"),
    ("https://maps.example/js?v=3&key=<>&callback=init", f"AIza{some(35)}"),
    ("GET /v1/weather?city=Oslo&appid=<> HTTP/1.1", some(32, HEX)),
    ("GET /search?api_key=<>&q=tea", some(20, HEX)),
    ("curl -H 'x-api-key: <>' localhost", some(24, HEX)),
    ('{"headers": {"Authorization": "Token <>"}}', some(40, HEX)),
    ("Authorization: Basic <>", base64.b64encode(b"deploy:marmalade").decode()),
    (
        "Set-Cookie: sessionid=<>; Path=/; HttpOnly",
        some(32, string.ascii_lowercase + string.digits),
    ),
    ("id_token is <>", f"eyJ{some(33)}.eyJ{some(60)}.{some(43)}"),
    ("database:\n  user: shop\n  password: <>\n  pool: 5", "marmalade"),
    ("SMTP_PASSWORD=<>", "Rainy!Day#1987"),
    ("    12→DB_PASSWORD=<>\n    13→DB_PORT=5432", "winter-garden-9"),
    ('{"output": "PORT=80\\nREDIS_PASS=<>\\nDEBUG=1"}', "t0ps3cr3t"),
    ("mongodb+srv://reader:<>@cluster0.example.net/shop", "p%40ss-W0rd"),
    ("redis://:<>@cache:6379/0", "lemon-tree-44"),
    ("Server=db;Database=shop;User Id=sa;Password=<>;Encrypt=True", "Str0ng!Horse"),
    ("jdbc:postgresql://db/shop?user=app&password=<>&ssl=true", "quietriver"),
    ("DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=<>;EndpointSuffix=x", encoded(64)),
    ("https://shop.example/a.pdf?sv=2022-11-02&sp=r&sig=<>", f"{some(43)}%3D"),
    ("spring.datasource.password=<>", "orangejuice"),
    ("<server><username>ci</username><password><></password></server>", "N3xus-deploy"),
    ("define( 'DB_PASSWORD', '<>' );", "blue whale 77"),
    ("- name: API_TOKEN\n  value: <>", some(22, HEX)),
    ("SECRET_KEY = '<>'", "django-insecure-8f#k2(q!z@x$w^m&v*b1n)7c"),
    ("mysql -u root -p<> shop", "Gr33nTea"),
    ("curl -u admin:<> https://shop.example", "pineapple"),
    ("pg_dump --password <> shop", "lighthouse8"),
    ("CREATE USER app WITH PASSWORD '<>';", "granite"),
    ("machine shop.example login ci password <>", "tulip4spring"),
    ("Hi, my password is <> and I can't sign in.", "Sunflower92!"),
    ("//registry.example/:_authToken=<>", f"npm_{some(36)}"),
    (
        '{"auths": {"registry.example": {"auth": "<>"}}}',
        base64.b64encode(b"ci:long-marmalade").decode(),
    ),
    ("-----BEGIN OPENSSH PRIVATE KEY-----\n<>\n-----END OPENSSH PRIVATE KEY-----", encoded(51)),
    (
        '"private_key": "-----BEGIN PRIVATE KEY-----\\n<>\\n-----END PRIVATE KEY-----\\n"',
        encoded(48),
    ),
    ("Mail goes out with <>", f"SG.{some(22)}.{some(43)}"),
    ("TWILIO_AUTH_TOKEN: <>", some(32, HEX)),
    ("huggingface-cli login --token <>", f"hf_{some(34, string.ascii_letters)}"),
    ('DD_API_KEY="<>" bash install.sh', some(32, HEX)),
    ("dsn = https://<>@o12345.ingest.sentry.example/678", some(32, HEX)),
    ('const config = { clientSecret: "<>" };', f"{some(3)}8Q~{some(34)}"),
    ("ENV PGPASSWORD <>", "d0ckerised"),
    ("requirepass <>", "foobared99"),
    ('variable "db_password" {\n  default = "<>"\n}', "terra-f0rm-88"),
    ("Wi-Fi passphrase: <>", "purple-monkey-dishwasher"),
    ("wandb login <>", some(40, HEX)),
    ("smtp.login('bot@shop.example', '<>')", "abcd efgh ijkl mnop"),
    ("The licence is <>", f"NRAK-{some(27, UPPER)}"),
    ("az login --service-principal -u app -p <> --tenant t", f"{some(3)}8Q~{some(34)}"),
    ("    client-key-data: <>", base64.b64encode(b"-----BEGIN EC PRIVATE KEY-----" * 9).decode()),
    ("PHPSESSID=<>", some(26, string.ascii_lowercase + string.digits)),
    ('user.setPassword("<>");', "J4vaPass!"),
    ('The root password is "<>".', "toor-toor"),
    ("It answered once I gave it <>", f"csk-{some(48, string.ascii_lowercase + string.digits)}"),
    ("pw: <>", "Shortf0rm!"),
]
