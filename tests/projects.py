"""Small files in the formats of FLEx and ELAN, for the tests of their readers."""

from itertools import count
from xml.sax.saxutils import escape


def items(**values):
    """FLEx's items: `gls_en="dog"`."""
    names = {name: name.partition("_") for name in values}
    return "".join(
        f'<item type="{kind}" lang="{language or "xx"}">{escape(values[name])}</item>'
        for name, (kind, _, language) in names.items()
    )


def word(*morphs, **values):
    inner = "".join(f"<morph>{morph}</morph>" for morph in morphs)
    return f"<word>{items(**values)}<morphemes>{inner}</morphemes></word>"


def phrase(*words, attributes="", **values):
    return f"\n<phrase {attributes}>{items(**values)}<words>{''.join(words)}</words></phrase>"


def flextext(*phrases):
    paragraphs = f"<paragraphs><paragraph><phrases>{''.join(phrases)}</phrases></paragraph>"
    text = f"<interlinear-text>{items(title='A tale')}{paragraphs}</paragraphs></interlinear-text>"
    return f'<?xml version="1.0" encoding="utf-8"?>\n<document>{text}</document>'


def eaf(*tiers):
    """A tier is its name, its parent's, and its annotations.

    Those are `(start, end, value)`, where a time that is text is an unaligned slot. Or they are
    one value for each of the parent's, or a list of values for each.
    """
    numbers, slots, ids, written = count(1), {}, {}, []
    for name, parent, annotations in tiers:
        kind, ids[name], lines = "timed", [], []
        for index, annotation in enumerate(annotations):
            if isinstance(annotation, tuple):
                first, last = (slots.setdefault(t, f"ts{len(slots)}") for t in annotation[:2])
                links = f'TIME_SLOT_REF1="{first}" TIME_SLOT_REF2="{last}"'
                tag, values = "ALIGNABLE", annotation[2:]
            else:
                kind = "cut" if isinstance(annotation, list) else "paired"
                links = f'ANNOTATION_REF="{ids[parent][index]}"'
                tag, values = "REF", annotation if kind == "cut" else [annotation]
            for place, value in enumerate(values):
                previous = f' PREVIOUS_ANNOTATION="{ids[name][-1]}"' if place else ""
                ids[name].append(f"a{next(numbers)}")
                lines.append(
                    f'\n<ANNOTATION><{tag}_ANNOTATION ANNOTATION_ID="{ids[name][-1]}" {links}'
                    f"{previous}><ANNOTATION_VALUE>{escape(value)}</ANNOTATION_VALUE>"
                    f"</{tag}_ANNOTATION></ANNOTATION>"
                )
        above = f' PARENT_REF="{parent}"' if parent else ""
        body = "".join(reversed(lines) if kind == "cut" else lines)  # only the links give the order
        written.append(f'<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="{kind}"{above}>{body}</TIER>')
    times = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="{slot}"' + f' TIME_VALUE="{time}"' * isinstance(time, int) + "/>"
        for time, slot in slots.items()
    )
    return f"""<ANNOTATION_DOCUMENT><HEADER><MEDIA_DESCRIPTOR MEDIA_URL="file:///me/tape.wav"/>
</HEADER><TIME_ORDER>{times}</TIME_ORDER>{"".join(written)}
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="cut" CONSTRAINTS="Symbolic_Subdivision"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="paired" CONSTRAINTS="Symbolic_Association"/>
</ANNOTATION_DOCUMENT>"""
