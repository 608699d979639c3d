"""Drawing a picture on Matplotlib's axes. Matplotlib itself is imported only to make a figure."""

from typing import Any

import numpy as np

Description = dict[str, Any]

PANEL_INCHES = (4.7, 3.5)
# A curve of more points has a band in place of markers and error bars.
MOST_MARKED_POINTS = 30
MARKERS = "osD"
OPEN_MARKERS = {"at_least": "^", "at_most": "v", "rings": "o"}
LINES = {"curve": "-", "dashed": "--", "fitted": "-", "dotted": ":"}
GLYPHS = {"incomplete": "○", "at_least": "≥", "diverged": "×", "missing": "–"}
EDGE_MARKERS = {"x": "<", "y": "v"}
# Crosses stand at this share of the axis' height.
CROSS_HEIGHT = 0.03


def literal(text: str) -> str:
    """Matplotlib reads $…$ as mathematics."""
    return text.replace("$", r"\$")


def draw(chart: Description, ax: Any) -> Any:
    panels = chart["panels"]
    if ax is None:
        ax = new_axes(chart)
    axes = np.ravel(np.array(ax, dtype=object))
    if len(axes) != len(panels):
        raise ValueError(
            f"`ax`: the picture has {len(panels)} panels, and there are {len(axes)} axes; give one for each"
        )

    for axis, panel in zip(axes, panels, strict=True):
        [(kind, content)] = panel.items()
        (draw_plot if kind == "plot" else draw_heat_map)(axis, content)
        axis.set_title(literal(content["title"]))
    if chart["title"]:
        axes[0].figure.suptitle(literal(chart["title"]))
    return ax


def new_axes(chart: Description) -> Any:
    try:
        from matplotlib import pyplot
    except ImportError:
        raise ImportError("drawing on an axis needs Matplotlib; install it, or use `save`") from None

    count, is_shared = len(chart["panels"]), chart["shares_axes"]
    size = chart["sheet"]["inches"] or (count * PANEL_INCHES[0], PANEL_INCHES[1])
    return pyplot.subplots(1, count, figsize=size, sharex=is_shared, sharey=is_shared, layout="constrained")[1]


def draw_plot(axis: Any, plot: Description) -> None:
    named = [(draw_series(axis, on_scale(series, plot)), series["label"]) for series in plot["series"]]
    for mark in plot["marks"]:
        line = axis.axvline if mark["direction"] == "vertical" else axis.axhline
        named.append((line(mark["value"], color="0.55", linewidth=0.8), mark["label"]))

    for name in "xy":
        named += mark_off_scale(axis, plot, name)
        scale = plot[name]
        axis.set(**{f"{name}label": literal(scale["label"])})
        if scale["base"]:
            getattr(axis, f"set_{name}scale")("log", base=scale["base"])
        ends = [None if end is None or (scale["base"] and end <= 0) else end for end in (scale["low"], scale["high"])]
        if ends != [None, None]:
            axis.set(**{f"{name}lim": ends})

    # Labels are set on the artists, so that the user's own later call of legend() has them too.
    is_listed = [series["in_legend"] for series in plot["series"]] + [True] * (len(named) - len(plot["series"]))
    for (artist, label), listed in zip(named, is_listed, strict=True):
        artist.set_label(literal(label) if listed else "_unlisted")
    if any(is_listed):
        axis.legend(frameon=False)


def columns_of(series: Description) -> Any:
    """x, y, and the ends of y's interval."""
    return np.reshape(np.array(series["data"], dtype=float), (-1, 4)).T


def on_scale(series: Description, plot: Description) -> Description:
    """The series with a gap at each point that a logarithmic axis has no place for."""
    data = columns_of(series).T
    for column, name in enumerate("xy"):
        if plot[name]["base"]:
            data[data[:, column] <= 0, 1:] = np.nan
    return {**series, "data": data}


def mark_off_scale(axis: Any, plot: Description, name: str) -> list[tuple[Any, str]]:
    """Marks those points on the edge of the axis `name`. Returns the entry of the legend, if there are any."""
    if not plot[name]["base"]:
        return []
    style = {"marker": EDGE_MARKERS[name], "linestyle": "none", "markersize": 4}
    along_edge = axis.get_yaxis_transform() if name == "x" else axis.get_xaxis_transform()

    is_used = False
    for series in plot["series"]:
        places = dict(zip("xy", columns_of(series), strict=False))
        is_off = places[name] <= 0
        if is_off.any() and series["style"] != "bars":
            places[name] = np.zeros(len(is_off))
            x, y = places["x"][is_off], places["y"][is_off]
            axis.plot(x, y, color=series["color"], transform=along_edge, clip_on=False, **style)
            is_used = True
    return [(axis.plot([], [], color="black", **style)[0], f"{name} ≤ 0, off the scale")] if is_used else []


def draw_series(axis: Any, series: Description) -> Any:
    """Returns the artist that stands for it in a legend."""
    x, y, low, high = columns_of(series)
    style, color = series["style"], series["color"]
    if style == "crosses":
        return axis.plot(x, np.full(len(x), CROSS_HEIGHT), "x", color=color, transform=axis.get_xaxis_transform())[0]
    if style in OPEN_MARKERS:
        return axis.plot(x, y, OPEN_MARKERS[style], color=color, fillstyle="none", clip_on=not len(x))[0]
    if style == "bars":
        return axis.bar(x, y, np.ptp(x) / max(len(x) - 1, 1), color=color, alpha=0.45)

    # An open end cannot be drawn.
    low, high = np.where(np.isfinite(low), low, y), np.where(np.isfinite(high), high, y)
    has_intervals = bool((high > low).any())
    has_markers = style in ("points", "cloud") or (style == "curve" and has_intervals and len(x) <= MOST_MARKED_POINTS)
    if has_intervals and has_markers:
        axis.vlines(x, low, high, color=color, linewidth=0.8)
    elif has_intervals and style != "fitted":
        axis.fill_between(x, low, high, color=color, alpha=0.16, linewidth=0)

    return axis.plot(
        x,
        y,
        color=color,
        linestyle=LINES.get(style, "none"),
        linewidth=1.5 if style == "curve" else 1,
        marker=MARKERS[series["color_index"] % len(MARKERS)] if has_markers else "none",
        markersize=2 if style == "cloud" else 4,
    )[0]


def draw_heat_map(axis: Any, heat_map: Description) -> None:
    columns, rows = heat_map["columns"], heat_map["rows"]
    values = np.full((len(rows["names"]), len(columns["names"])), np.nan)
    for row, cells in enumerate(heat_map["cells"]):
        for column, cell in enumerate(cells):
            [(kind, value)] = cell.items() if isinstance(cell, dict) else [(cell, None)]
            if kind in ("value", "incomplete"):
                values[row, column] = value
            if kind in GLYPHS:
                axis.text(columns["places"][column], rows["places"][row], GLYPHS[kind], ha="center", va="center")

    axis.figure.colorbar(axis.pcolormesh(columns["places"], rows["places"], values, shading="nearest"), ax=axis)
    for side, ticks in ((columns, axis.xaxis), (rows, axis.yaxis)):
        ticks.set_ticks(side["places"], [literal(name) for name in side["names"]])
        ticks.set_label_text(literal(side["label"]) + " (logarithmic)" * side["is_logarithmic"])
