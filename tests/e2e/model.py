"""A scripted model that speaks the Anthropic, OpenAI and Gemini streaming protocols."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Call(NamedTuple):
    tool: str
    arguments: dict


class Using(NamedTuple):
    """A step whose request is reported as this many tokens, as are the next, until a compaction."""

    tokens: int
    step: object


RATE_LIMIT = object()


def strings(value):
    """Every string in a JSON value, joined, so that a test can search what the model was sent."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(map(strings, value))
    return value if isinstance(value, str) else ""


def anthropic(step, request, tokens):
    key = uuid.uuid4().hex
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    usage = {"input_tokens": tokens, "output_tokens": 1}
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "content": []}
    reason = "tool_use" if isinstance(step, Call) else "end_turn"
    return [
        {"type": "message_start", "message": {**message, "model": request["model"], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(step, _request, tokens):
    key = uuid.uuid4().hex
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    if isinstance(step, Call):
        namespace, _, name = step.tool.rpartition(".")
        item = {"type": "function_call", "call_id": key, "name": name, "arguments": json.dumps(step.arguments)}
        if namespace:
            item["namespace"] = namespace
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    return [
        {"type": "response.created", "response": {"id": key}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": key, "usage": usage}},
    ]


def chat(step, request, tokens):
    key = uuid.uuid4().hex
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": f"call_{key}", "type": "function", "function": function}]}
    else:
        delta = {"content": step}
    chunk = {"id": key, "object": "chat.completion.chunk", "created": 0, "model": request["model"]}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if isinstance(step, Call) else "stop"}
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    return [
        {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {**chunk, "choices": [end], "usage": usage},
    ]


def gemini(step, _request, tokens):
    part = {"functionCall": {"name": step.tool, "args": step.arguments}} if isinstance(step, Call) else {"text": step}
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 1, "totalTokenCount": tokens + 1}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage}]


PROTOCOLS = {
    "/v1/messages": anthropic,
    "/v1/responses": openai,
    "/chat/completions": chat,
    ":streamGenerateContent": gemini,
}


class Model:
    """Answers each turn with the next step: text, a `Call`, or a function of the request's text."""

    def __init__(self):
        self.script([])
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                path = self.path.partition("?")[0]
                protocol = next((p for ending, p in PROTOCOLS.items() if path.endswith(ending)), None)
                model.requests += 1
                if protocol is None:
                    return self.send_error(404)
                step = model.answer(request)
                if step is RATE_LIMIT:
                    self.send_response(429)
                    self.send_header("x-should-retry", "false")
                    return self.end_headers()
                events = protocol(step, request, model.tokens)
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.end_headers()
                for event in events:
                    name = f"event: {event['type']}\n" if "type" in event else ""
                    self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *_: None  # A test may kill the client in mid-request.
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def script(self, steps):
        self.steps, self.turns, self.requests = list(steps), [], 0
        self.tokens, self.compactions = 1, []

    def answer(self, request):
        text = strings({key: value for key, value in request.items() if key != "tools"})
        if "create a detailed summary" in text:
            self.compactions.append((len(self.turns), text))
            self.tokens = 1
        # Titles and compaction are side requests, which take no step.
        if not request.get("tools") or "create a detailed summary" in text:
            return "<summary>Earlier work.</summary>"
        self.turns.append(text)
        step = self.steps.pop(0) if self.steps else "Done."
        if isinstance(step, Using):
            self.tokens, step = step
        return step(text) if callable(step) else step

    def close(self):
        self.server.shutdown()
        self.server.server_close()
