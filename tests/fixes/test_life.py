from tests.fixes.conftest import SIGNS


def test_a_failure_is_open_then_fixed_then_back(cli, desk, verify):
    def state():
        listed = cli("project", "shop", "--json").json["criteria"]
        return next(each["state"] for each in listed if each["text"] == SIGNS)

    system = desk("--project", "shop")
    first = cli("sessions", "--json").json[0]["id"]
    assert state() == "open"
    system.write_text("Greet the customer. Sign off.\n")
    assert verify().code == 0
    assert cli("run", system.with_name("desk.yaml"), "--project", "shop").code == 0
    assert state() == "fixed"
    cli("delete", first, "--yes")
    assert state() == "fixed"
    desk("--project", "shop")
    assert state() == "back"
