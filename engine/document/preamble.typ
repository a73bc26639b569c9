#let accent = rgb("#1F4E79")
#set page(paper: "a4", margin: (x: 2.2cm, top: 2.1cm, bottom: 2.3cm), numbering: "1")
#set text(font: ("New Computer Modern", "Libertinus Serif"), size: 10.5pt, lang: "en")
#set par(spacing: 0.95em, leading: 0.6em)
#set smartquote(enabled: false)
#show heading: set text(fill: accent)
#show heading: set block(above: 1.4em, below: 0.75em)
#show figure: set block(spacing: 1.45em)
#show figure.caption: set text(size: 9.5pt)
#show figure.caption: caption => block(sticky: true, align(left, caption))
#show figure.where(kind: table): set figure.caption(position: top)
#show regex("\w+(/\w+){2,}"): box
#set table(stroke: none, inset: (x: 0.6em, y: 0.42em))
#show figure.where(kind: table): set text(size: 10pt)
#set math.mat(delim: "[", column-gap: 0.9em, row-gap: 0.35em, align: right)
#show math.equation.where(block: true): set par(leading: 0.8em)
#show math.equation.where(block: false): box

// Shrinks content that is wider than the text.
#let fit(body) = layout(size => {
  let ratio = size.width / calc.max(measure(body).width, 1pt)
  align(center, if ratio < 1 { scale(ratio * 100%, reflow: true, box(width: size.width / ratio, body)) } else { body })
})
#let answer(body) = text(fill: accent, weight: "bold", body)
#let tall(body) = { set text(top-edge: "bounds", bottom-edge: "bounds"); box(body) }
#let lead-in(body) = block(sticky: true, body)
#let note(body) = block(text(size: 9.5pt, fill: luma(35%), body))
#let summary(body) = block(width: 100%, inset: 0.8em, fill: accent.lighten(93%), stroke: (left: 2pt + accent), body)
#let heavy-rule = table.hline(stroke: 0.8pt)
#let light-rule = table.hline(stroke: 0.4pt)
#let breakable(body) = { show selector.or(figure, math.equation): set block(breakable: true); body }
#let compact(body) = { set table(inset: (x: 0.375em, y: 0.42em)); set text(size: 8pt); body }
#let continued = block(sticky: true, below: 0.5em, text(size: 9.5pt, style: "italic")[Continued])
#let front-matter(title, authors) = align(center, {
  block(below: 1.2em, text(size: 19pt, weight: "bold", fill: accent, title))
  if authors != none { block(below: 1.6em, text(size: 12pt, authors)) }
})
#let contents(depth) = {
  show outline.entry.where(level: 1): set block(above: 1.2em)
  show outline.entry.where(level: 1): strong
  outline(depth: depth, indent: 1.5em)
}
// Each part of a joined report is numbered, and starts a page.
#let with-parts(body) = {
  show heading.where(level: 1): set heading(numbering: "1")
  show heading.where(level: 1): set text(size: 17pt)
  show heading.where(level: 1): heading => pagebreak(weak: true) + heading
  body
}
