"""A Pulsar that wants TLS and a token, and whose topics have three partitions."""

import pytest
import requests

from binary import quire
from broker import STACK_HOME, stack
from waiting import DEADLINE_SECONDS, eventually

pytestmark = [pytest.mark.pulsar, pytest.mark.no_broker]
DATA = STACK_HOME / "secure/data"


@pytest.fixture(scope="module")
def access():
    stack("up", "secure")
    yield {
        "PULSAR_HOST": "pulsar+ssl://127.0.0.1:6661",
        "PULSAR_API_KEY": (DATA / "token").read_text() + "\n",
        "PULSAR_CA_FILE": str(DATA / "ca.pem"),
    }
    stack("wipe", "secure")


def test_documents_pass_over_tls_with_a_token_on_partitions(access, launch, tmp_path):
    def stats(name):
        url = f"http://127.0.0.1:8090/admin/v2/persistent/public/default/quire-{name}/partitioned-stats"
        headers = {"Authorization": f"Bearer {access['PULSAR_API_KEY'].strip()}"}
        return requests.get(url, headers=headers, timeout=DEADLINE_SECONDS).json()

    files = [tmp_path / f"{n}.txt" for n in range(9)]
    for file in files:
        file.write_text(f"Note {file.stem}.")

    sent = quire("submit", *files, env=access)
    assert sent.returncode == 0, sent.stderr
    launch("--store", tmp_path / "store", env=access).await_log(" done: ", times=9)

    eventually(lambda: stats("documents")["subscriptions"]["document-decoder--input"]["msgBacklog"] == 0, "acks")
    assert [partition["msgInCounter"] for partition in stats("documents")["partitions"].values()] == [3, 3, 3]
    assert stats("pages")["msgInCounter"] == 9


@pytest.mark.parametrize(
    ("variable", "cause"), [("PULSAR_API_KEY", "refused the token"), ("PULSAR_CA_FILE", "certificate is not trusted")]
)
def test_a_refusal_names_its_cause(access, launch, tmp_path, variable, cause):
    wrong = {"PULSAR_API_KEY": access["PULSAR_API_KEY"].replace(".", ".A"), "PULSAR_CA_FILE": "/dev/null"}
    processor = launch("--store", tmp_path / "store", env=access | {variable: wrong[variable]})
    processor.await_log(cause)
    assert access["PULSAR_API_KEY"].strip()[-20:] not in processor.log()
