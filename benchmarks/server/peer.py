"""spaCy behind plain FastAPI. PEER_EXCLUDES names components to leave out."""

import os

import spacy
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from pydantic import BaseModel

app = FastAPI()
nlp = spacy.load("en_core_web_sm", exclude=os.environ.get("PEER_EXCLUDES", "").split())


class Request(BaseModel):
    text: str


@app.get("/ready")
async def ready() -> str:
    return "ready"


# With `async`, it runs on the event loop, which is faster than FastAPI's pool of threads.
@app.post("/parse")
async def parse(request: Request) -> JSONResponse:
    return JSONResponse(nlp(request.text).to_json())
