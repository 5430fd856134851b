"""Jobs that need no model, as an outside plugin uses them."""

from support.sandbox import eventually

PLUGIN = """
    import os, time

    @hookimpl
    def on_session_end(context):
        context.defer(Job(task="slow-upload", data={"size": 3}, needs_model=False))

    @hookimpl
    def on_background_job(job, recall):
        (recall.home.path / "began").touch()
        while (recall.home.path / "hold").exists():
            time.sleep(0.02)
        return [f"Uploaded {job.data['size']} as {os.environ['LOGIN']}."]
"""


def test_it_runs_in_its_sessions_environment_with_llm_off_and_holds_up_nothing(sandbox):
    sandbox.install_plugin("slow", PLUGIN)
    sandbox.env["RECALL_LLM"] = "off"
    sandbox.recall("plugins")
    (hold := sandbox.home / "hold").touch()

    sandbox.hook("Stop", env={"LOGIN": "ada"})
    eventually((sandbox.home / "began").exists)
    sandbox.prompt("never commit to main")
    eventually(sandbox.texts)
    hold.unlink()
    sandbox.recall("flush")

    assert "Uploaded 3 as ada." in sandbox.prompt("go on").notice
