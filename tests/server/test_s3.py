"""A bucket that fails, lacks rights or expires keys. The tests marked `s3` use a real one."""

import json
from datetime import datetime, timedelta, timezone

import pytest
from bundles import Draft
from harness import FAULTS, S3_KEYS, Place, until
from mock_s3 import MockBucket


@pytest.fixture
def bucket():
    with MockBucket() as made:
        yield made
        made.shutdown()


@pytest.fixture
def place(bucket, tmp_path):
    with Place(tmp_path / "data", bucket=bucket) as made:
        made.environment.update(AWS_SHARED_CREDENTIALS_FILE=str(tmp_path / "credentials"),
                                AWS_CONFIG_FILE=str(tmp_path / "config"))
        yield made


@pytest.fixture
def keyless(place):
    for name in S3_KEYS:
        del place.environment[name]
    return place


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


def start(place, log):
    with open(log, "w") as stderr:
        return place.serve(stderr=stderr).client("alice")


def puts(bucket):
    return [seen for seen in bucket.seen if seen.method == "PUT"]


def test_passing_failures_are_tried_again_after_growing_pauses(place, bucket, log):
    alice = start(place, log)
    bucket.mishaps["PUT"] = [(400, "RequestTimeout"), (503, "SlowDown"), (500, "InternalError"),
                             (307, "TemporaryRedirect", {"Location": "/elsewhere"})]
    uid = alice.add(Draft())
    tries = puts(bucket)
    assert [seen.name for seen in tries] == bucket.names() * 5
    assert tries[4].time - tries[3].time >= 0.8
    bucket.mishaps["GET"] = [(429, "TooManyRequests", {"Retry-After": 1})]
    rest = alice.ask("GET", f"{FAULTS}/{uid}/bundle", headers={"Range": "bytes=100-"})
    assert rest.body == Draft().packed()[100:]
    assert bucket.seen[-1].time - bucket.seen[-2].time >= 1


@pytest.mark.parametrize("mishap, tries", [
    ((503, "SlowDown"), 2), ((503, "SlowDown", {"Retry-After": 3600}), 1),
    ((400, "EntityTooLarge"), 1)])
def test_trying_has_an_end(place, bucket, log, mishap, tries):
    place.environment["AWS_MAX_ATTEMPTS"] = "2"
    alice = start(place, log)
    bucket.mishaps["PUT"] = [mishap] * 3
    assert alice.upload(Draft().packed()).refuses(503, "storage")
    assert len(puts(bucket)) == tries and alice.uids() == []
    until(lambda: f"with {mishap[0]} {mishap[1]}" in log.read_text())


def test_the_right_region_is_named(place, bucket):
    bucket.region = "eu-west-1"
    advice = "it is in the region eu-west-1, not us-east-1; set AWS_REGION=eu-west-1"
    assert advice in place.run("token", "add", "alice", status=2).stderr
    bucket.region = "us-east-1"
    bucket.mishaps["GET"] = [(400, b"<Error><Code>AuthorizationHeaderMalformed</Code>"
                                   b"<Region>eu-west-1</Region></Error>")]
    assert advice in place.run("token", "add", "alice", status=2).stderr
    bucket.region = place.environment["AWS_REGION"] = "eu-west-1"
    place.run("token", "add", "alice")


def test_keys_need_not_list_the_bucket(place, bucket, log):
    bucket.denied = {"LIST"}
    alice = start(place, log)
    assert alice.get("/healthz").status == 200
    uid = alice.add(Draft())
    assert alice.get(f"{FAULTS}/{uid}/bundle").body == Draft().packed()
    name, _ = bucket.objects.popitem()
    assert alice.get(f"{FAULTS}/{uid}/bundle").refuses(503)
    until(lambda: f"GET afid/{name} with 403 AccessDenied: either the keys lack s3:GetObject, or "
                  "the object is missing" in log.read_text())
    assert alice.ask("DELETE", f"{FAULTS}/{uid}").status == 200


def test_a_refused_deletion_is_reported_and_made_up_for(place, bucket, log):
    alice = start(place, log)
    bucket.denied = {"DELETE"}
    assert [alice.get("/healthz").status for _ in range(3)] == [503] * 3
    assert bucket.names() == ["trial"], "asking about health does not fill the bucket"
    bucket.objects.clear()
    uid = alice.add(Draft())
    name, = bucket.names()
    assert alice.ask("DELETE", f"{FAULTS}/{uid}").refuses(503)
    cause = f"DELETE afid/{name} with 403 AccessDenied: the keys need s3:DeleteObject"
    until(lambda: cause in log.read_text())
    assert "the files of a deleted fault remain" in log.read_text()
    assert cause in place.run("erase", "alice", status=2).stderr
    bucket.denied = set()
    place.run("erase", "alice")
    assert bucket.names() == place.work_dirs() == []


def issue(bucket, key):
    """From now on, only these temporary keys are valid."""
    bucket.keys = {key: (f"secret/{key}", f"session+{key}=")}
    return bucket.keys[key]


def test_expired_keys_are_read_anew_from_their_file(keyless, bucket, log, tmp_path):
    def rotate(key):
        secret, session = issue(bucket, key)
        (tmp_path / "credentials").write_text(
            f"; rotated\r\n[default]\r\naws_access_key_id = other\r\n[lab]\r\naws_access_key_id="
            f"{key} \r\naws_secret_access_key = {secret}\r\naws_session_token = {session}\r\n")

    keyless.environment["AWS_PROFILE"] = "lab"
    rotate("first")
    alice = start(keyless, log)
    rotate("second")
    uid = alice.add(Draft())
    assert [seen.key for seen in puts(bucket)] == ["first", "second"]
    rotate("third")
    rest = alice.ask("GET", f"{FAULTS}/{uid}/bundle", headers={"Range": "bytes=100-"})
    assert rest.body == Draft().packed()[100:]
    bucket.keys = {}
    assert alice.get("/healthz").refuses(503)
    until(lambda: f"ExpiredToken: the profile lab in {tmp_path}/credentials has no other keys"
          in log.read_text())
    rotate("fourth")
    until(lambda: alice.get("/healthz").status == 200)


def test_a_process_gives_new_keys_before_the_old_ones_expire(keyless, bucket, log, tmp_path):
    def offer(key, seconds):
        bucket.keys[key] = ("secret", "session")
        end = datetime.now(timezone.utc) + timedelta(seconds=seconds)
        (tmp_path / "my keys").write_text(json.dumps({
            "Version": 1, "AccessKeyId": key, "SecretAccessKey": "secret",
            "SessionToken": "session", "Expiration": end.isoformat()}))

    (tmp_path / "config").write_text(f'[default]\ncredential_process = cat "{tmp_path}/my keys"\n')
    offer("first", 1)
    alice = start(keyless, log)
    (tmp_path / "my keys").unlink()
    uid = alice.add(Draft())
    assert puts(bucket)[0].key == "first", "the old keys serve while the process fails"
    offer("second", 3600)
    until(lambda: alice.get(f"{FAULTS}/{uid}/bundle").body == Draft().packed()
          and bucket.seen[-1].key == "second")
    offer("third", 3600)
    alice.add(Draft("next"))
    assert puts(bucket)[-1].key == "second"


@pytest.mark.parametrize("config, words", [
    ("", "needs AWS_ACCESS_KEY_ID"),
    ("hush-hush", "has a line that is neither"),
    ("[default]\ncredential_process = sh -c 'echo sign in first >&2; exit 1'",
     "the credential_process of the profile default has failed: sign in first"),
    ("[default]\ncredential_process = echo hush-hush", "does not give an access key")])
def test_missing_keys_are_explained_and_nothing_is_asked(keyless, bucket, tmp_path, config, words):
    (tmp_path / "config").write_text(config)
    said = keyless.run("token", "add", "alice", status=2).stderr
    assert words in said and "hush" not in said and bucket.seen == []
