"""A simulator for the tests of the protocol. Its argument names what it does wrong in the episode with seed 3."""

import json
import os
import subprocess
import sys
import time

fault = sys.argv[1]
with open("started", "a") as started:
    helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]) if fault == "hang" else None
    print(os.getpid(), helper.pid if helper else "", file=started)

for line in sys.stdin:
    request = json.loads(line)
    if request["type"] == "reset":
        seed, total, heard = request["seed"], 0, []
    elif request["type"] == "step":
        total += request["actions"][1]["move"][0]
        heard += request["heard"]
    answer = {"agents": [{"note": {"seed": seed, "text": "é"}}, {"way": [seed, 0]}, None], "done": total >= 6}
    if request["type"] == "measure":
        note = {"sender": 0, "recipient": 1, "fact": "note", "value": {"seed": seed, "text": "é"}, "sent": 1}
        answer = {"metrics": {"total": total, "understood": heard == [note]}}

    if seed == 3 and fault != "none":
        print("the last words", file=sys.stderr, flush=True)
        if fault == "die" or (fault == "die_once" and not os.path.exists("died")):
            open("died", "w").close()
            os._exit(7)
        time.sleep(60 if fault == "hang" else 0)
        answer = {"rubbish": "Loading...", "typo": {"agnets": []}, "blind": {"agents": [{}, {}, None]}}.get(
            fault, answer
        )
    text = answer if isinstance(answer, str) else json.dumps(answer)
    # As some runtimes write it.
    sys.stdout.buffer.write(f"\ufeff{text}\r\n\r\n".encode())
    sys.stdout.flush()
