"""bundle.zip. It holds no .js file: mail services reject those even inside a ZIP."""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from importlib.metadata import version

from report.export.preface import Preface
from report.page import Chapter, Table
from report.render import markup, tables
from report.sources import Source


def archive(
    chapters: Sequence[Chapter],
    sources: Sequence[Source],
    preface: Preface,
    documents: Mapping[str, bytes],
    pictures: Mapping[str, bytes],
) -> bytes:
    readme = markup.render("bundle.md", title=tables.escape_markdown(preface.title), notes=preface.notes.strip())
    files = {"README.md": readme.encode(), **documents, "manifest.json": _manifest(sources)}
    files |= {f"pictures/{name}": content for name, content in pictures.items()}
    for page in (page for chapter in chapters for page in chapter.pages):
        found = (block for block in page.printed if isinstance(block, Table))
        files |= {f"tables/{page.slug}-{table.name}.csv": tables.to_csv(table) for table in found}
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as bundle:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)  # dated 1980, so that the same runs give the same bytes
            member.external_attr = 0o100644 << 16
            bundle.writestr(member, content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def _manifest(sources: Sequence[Source]) -> bytes:
    listed = [
        {
            "name": source.name,
            "kind": source.run.manifest.kind if source.run else "file",
            "remarks": source.remarks,
            "hash": source.pin,
            "sha256": source.hashes,
        }
        for source in sources
    ]
    manifest = {"made_by": f"latent-readout {version('latent-readout')}", "sources": listed}
    return json.dumps(manifest, indent=1, ensure_ascii=False).encode() + b"\n"
