"""The routes. What is slow to import is imported by the route that needs it, so that the studio starts quickly."""

import asyncio
import json
import mimetypes
import tempfile
import threading
from dataclasses import asdict, replace
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any

from fastapi import APIRouter, Body, FastAPI, Request, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from handspell.core import HandspellError, InputError
from handspell.media.folders import VIDEO_SUFFIXES
from handspell.media.photos import PHOTO_SUFFIXES
from handspell.methods.interface import DEFAULT_METHOD
from handspell.notation import Description
from handspell.notation.splitting import split_text
from handspell.notation.wording import movement_words
from handspell.outputs.formats import render
from handspell.outputs.lettering import FONT
from handspell.reader import Reader
from handspell.runtime.extras import installed
from handspell.studio.library import Library
from handspell.studio.live import converse
from handspell.studio.sets import NotFoundError, SignSet, checked_label

Table = Annotated[dict[str, Any], Body()]


def create_app(library: Library) -> FastAPI:
    """The API and the page. FastAPI's own documentation pages are off, because they load scripts from the internet."""
    app = FastAPI(title="handspell studio", openapi_url="/api/openapi.json", docs_url=None, redoc_url=None)
    for routes in (_reading(library), _showing(library), _teaching(library)):
        app.include_router(routes, prefix="/api")
    for kind in (HandspellError, HTTPException, RequestValidationError, OSError, ClientDisconnect):
        app.add_exception_handler(kind, _explain)
    mimetypes.add_type("text/javascript", ".js")  # Some Windows registries say otherwise, and modules then fail.
    app.mount("/font", StaticFiles(directory=FONT.parent))
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    return app


def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return JSONResponse({"error": f"{first['loc'][-1]}: {first['msg']}"}, 400)
    status = 404 if isinstance(error, NotFoundError) else 500 if isinstance(error, OSError) else 400
    return JSONResponse({"error": str(error)}, status)


def _reading(library: Library) -> APIRouter:
    routes = APIRouter()

    @routes.get("/models")
    def models() -> list[dict[str, object]]:
        """The bundled models, and those of the sets that have been trained."""
        return library.models()

    @routes.get("/methods")
    def methods() -> list[str]:
        """Those worth offering for takes. The ones that see pixels are there only with the train extra."""
        return [DEFAULT_METHOD, *(("retinanet-dsc", "mobilenet3d") if installed("train") else ())]

    @routes.websocket("/live")
    async def live(socket: WebSocket, model: str = "asl") -> None:
        await converse(socket, library, model)

    @routes.post("/read")
    async def read(request: Request, name: str, model: str = "asl") -> dict[str, object]:
        """Read the photo or video that is the request's body. The suffix of `name` says which it is."""
        shown, reader = PureWindowsPath(name), Reader(await asyncio.to_thread(library.model, model))
        if shown.suffix.lower() not in PHOTO_SUFFIXES | VIDEO_SUFFIXES:
            raise InputError(f"{shown.name}: not named as a photo or a video")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"upload{shown.suffix}")
            with path.open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
            try:
                reading = replace(await asyncio.to_thread(reader.read, path), source=shown.name)
            except InputError as error:
                raise InputError(str(error).replace(str(path), shown.name)) from None
        files = {format: render(reading, format) for format in ("srt", "vtt", "eaf")}
        return dict(json.loads(render(reading, "jsonl")), words=[asdict(word) for word in reading.words], files=files)

    return routes


def _showing(library: Library) -> APIRouter:
    routes = APIRouter()

    def only(model: str, label: str) -> Description:
        description = library.description(model)
        if label not in description.signs:
            raise NotFoundError(f"there is no described sign {label!r}")
        return replace(description, signs={label: description.signs[label]})

    @routes.get("/models/{model}/signs")
    def signs(model: str, text: str | None = None) -> list[dict[str, str]]:
        """The described signs that spell `text`, or all of them."""
        description = library.description(model)
        words = [list(description.signs)] if text is None else split_text(text, description)
        return [
            {"label": label, "movement": movement_words(description.signs[label][0])}
            for word in words
            for label in word
        ]

    @routes.get("/models/{model}/picture")
    def picture(model: str, label: str) -> Response:
        """The 3D hand making a sign, as a JPEG."""
        from handspell.studio.posing import picture_of

        return Response(picture_of(only(model, label).signs[label][0], 240), media_type="image/jpeg")

    @routes.get("/models/{model}/video")
    def video(model: str, label: str) -> Response:
        """The 3D hand forming a sign, as an MP4."""
        from handspell.rendering.spelling import spell

        with tempfile.TemporaryDirectory() as folder:
            spell(None, only(model, label), path := Path(folder, "sign.mp4"), size=300, speed=0.7, captions=False)
            return Response(path.read_bytes(), media_type="video/mp4")

    @routes.get("/notation")
    def notation() -> dict[str, object]:
        """The words and limits that the pose editor offers."""
        from handspell.studio.posing import vocabulary

        return vocabulary()

    @routes.post("/pose")
    def pose(table: Table) -> dict[str, object]:
        """The picture and the angles of one sign's table."""
        from handspell.studio.posing import preview

        return preview(table)

    return routes


def _teaching(library: Library) -> APIRouter:
    routes, training = APIRouter(prefix="/sets"), threading.Lock()
    stages: dict[str, dict[str, object]] = {}

    def summary(signs: SignSet) -> dict[str, object]:
        facts = {"id": signs.id, "name": signs.name, "base": signs.base or None, "folder": str(signs.folder)}
        takes = [{"name": path.name, "label": label} for path, label, _ in signs.takes()]
        state = {"trained": signs.model_file.is_file(), "training": stages.get(signs.id)}
        return {**facts, "takes": takes, "signs": signs.described(), **state}

    def download(path: Path, name: str) -> Response:
        if not path.is_file():
            raise NotFoundError(f"the set has no {path.stem} yet")
        return FileResponse(path, filename=name + path.suffix, media_type="application/octet-stream")

    @routes.get("")
    def sets() -> list[dict[str, str]]:
        """Every set."""
        return [{"id": each.id, "name": each.name} for each in library.sets()]

    @routes.post("", status_code=201)
    def create(name: Annotated[str, Body()], base: Annotated[str | None, Body()] = None) -> dict[str, object]:
        """Start a set, empty or on top of a bundled alphabet."""
        return summary(library.create(name, base or ""))

    @routes.get("/{id}")
    def show(id: str) -> dict[str, object]:
        """A set's takes and posed signs."""
        return summary(library.set(id))

    @routes.get("/{id}/takes/{name}")
    def take(id: str, name: str) -> Response:
        """One take's video."""
        return FileResponse(library.set(id).take(name))

    @routes.delete("/{id}/takes/{name}", status_code=204)
    def remove_take(id: str, name: str) -> None:
        """Delete a take."""
        library.set(id).remove_take(name)

    @routes.put("/{id}/signs", status_code=204)
    def describe(id: str, label: str, table: Table) -> None:
        """Add a posed sign to the set's description, or replace it."""
        from handspell.studio.posing import form_of

        form_of({key: value for key, value in table.items() if key not in ("like", "after")})
        library.set(id).describe(checked_label(label), table)

    @routes.delete("/{id}/signs", status_code=204)
    def remove_sign(id: str, label: str) -> None:
        """Remove a posed sign."""
        library.set(id).describe(label, None)

    @routes.post("/{id}/train")
    def train(id: str, method: str = DEFAULT_METHOD, epochs: int | None = None) -> dict[str, object]:
        """Teach the set's model, and answer when that is done."""
        signs = library.set(id)
        if not training.acquire(blocking=False):
            raise HTTPException(409, "another model is being trained; try again when it is done")
        try:
            return signs.train(
                method, epochs, lambda stage, share: stages.update({id: {"stage": stage, "share": share}})
            )
        finally:
            stages.pop(id, None)
            training.release()

    @routes.get("/{id}/model")
    def model(id: str) -> Response:
        """The model file."""
        return download(library.set(id).model_file, library.set(id).name)

    @routes.get("/{id}/description")
    def description(id: str) -> Response:
        """The description file."""
        return download(library.set(id).description_file, library.set(id).name)

    return routes
