"""A scripted model that speaks the streaming APIs of Anthropic, OpenAI and Google.

A step of the script is a tool call, `{"name": ..., "input": ...}`, or None to end the turn. Each
request that offers tools takes the next step. The others, for a title or a summary, get a word.
"""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DONE = "Done."


def anthropic(call, number):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock"}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": DONE}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    reason = "tool_use" if call else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def openai_responses(call, number):
    if not call:
        content = [{"type": "output_text", "text": DONE}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(call["input"], str):
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", **call}
    else:
        item = {"type": "function_call", "call_id": f"call_{number}", **call}
        item["arguments"] = json.dumps(item.pop("input"))
    yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}"}}


def openai_chat(call, number):
    delta = {"content": DONE}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["input"])}
        made = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta = {"tool_calls": [made]}
    choice = {"index": 0, "delta": {"role": "assistant", **delta}}
    choice["finish_reason"] = "tool_calls" if call else "stop"
    yield {"id": f"chat_{number}", "object": "chat.completion.chunk", "choices": [choice]}


def google(call, number):
    part = {"functionCall": {"name": call["name"], "args": call["input"]}} if call else None
    content = {"role": "model", "parts": [part or {"text": DONE}]}
    yield {"candidates": [{"content": content, "finishReason": "STOP"}]}


APIS = {
    "/messages": anthropic,
    "/responses": openai_responses,
    "/chat/completions": openai_chat,
    ":streamGenerateContent": google,
}


class Model(ThreadingHTTPServer):
    def __init__(self, port, script):
        super().__init__(("127.0.0.1", port), _Handler)
        self.script = iter(script)
        self.requests = []


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        api = next((api for ending, api in APIS.items() if path.endswith(ending)), None)
        if not api:
            return self.send_error(404)
        request, call = json.loads(body), None
        if request.get("tools"):
            self.server.requests.append(request)
            call = next(self.server.script, None)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api(call, len(self.server.requests)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        return None
