import pytest

from scigram.core.errors import UserError

PAGE = """<html><head><title>My site</title><script>var x;</script></head><body>
<header><img src="crest.png"><p>Welcome to the school.</p></header>
<div class="navbar"><p>Sign in here.</p></div>
<h1>Atoms<a class="headerlink" href="#atoms">¶</a></h1>
<div data-type="newwords"><ul><li>electrons</li></ul></div>
<p>An <b>atom</b> has an electron<sup><a href="#n">1</a></sup> and is 10<sup>-10</sup> m wide.
<img src="icons/tip.png"><img src="dot.png" width="16"></p>
<div class="teachers-guide"><p>Ask the class.</p><img src="key.png"></div>
<figure><img src="my%20atom.png?v=2" alt="Rings"><figcaption>An <i>atom</i></figcaption></figure>
<img src="https://example.invalid/a.png"><img src="data:image/png;base64,aGk=">
<div class="activity"><h1>Try it</h1><p>Get some clay.</p>
<div class="problem">What is inside?</div><div class="solution">A nucleus.</div></div>
<table><tr><th>Part</th><th>Charge</th></tr><tr><td>Proton</td><td>positive</td></tr></table>
<p><a href="next.html">Next lesson</a></p><footer>All rights reserved.</footer>
</body></html>"""

MODULE = """<document xmlns="http://cnx.rice.edu/cnxml" xmlns:m="http://www.w3.org/1998/Math/MathML">
<title>Waves</title><content>
<note class="learning-objectives"><para>Describe waves.</para></note>
<note class="os-teacher"><para>Bring a rope.</para></note>
<section><title>Speed</title>
<para><term class="no-emphasis">Hertz</term> timed a <term>wave</term> (<link target-id="f"/>), with
<m:math><m:mi>v</m:mi><m:mo>=</m:mo><m:mfrac><m:mi>d</m:mi><m:mi>t</m:mi></m:mfrac></m:math>.
<link target-id="f"/> shows its crests.</para>
<figure id="f"><media alt="A curve"><image src="../media/w.jpg"/></media><caption>A wave.</caption>
</figure>
<exercise><problem><para>What moves?</para><list><item>energy</item><item>rope</item></list>
</problem><solution><para>Energy does.</para></solution></exercise></section></content>
<glossary><definition><term>crest</term><meaning>a top</meaning></definition></glossary>
</document>"""


def test_html_page_is_read_without_site_boilerplate(read_book):
    book = read_book("atoms.html", PAGE)
    assert book.topics[["lesson", "title", "text"]].values.tolist() == [
        ["Atoms", "Atoms", "An atom has an electron and is 10^-10 m wide.\n\nProton; positive"]
    ]
    assert book.key_terms.values.tolist() == [[0, "atom", "marked"], [0, "electrons", "glossary"]]
    assert book.questions.text.tolist() == ["What is inside?"]


def test_local_remote_and_embedded_figures_are_resolved(read_book, tmp_path):
    local, remote, embedded = read_book("atoms.html", PAGE).figures.itertuples()
    assert local[2:6] == (str(tmp_path / "my atom.png"), "An atom", "Rings", None)
    assert (remote.url, remote.data) == ("https://example.invalid/a.png", None)
    assert embedded.url.startswith(f"{tmp_path / 'atoms.html'}#")
    assert embedded.data == b"hi"


def test_cnxml_module_yields_topics_terms_figures_and_questions(read_book, tmp_path):
    book = read_book("m1/index.cnxml", MODULE)
    assert book.topics[["lesson", "title", "text"]].values.tolist() == [
        ["Waves", "Speed", "Hertz timed a wave, with v = d/t. The figure shows its crests."]
    ]
    assert book.key_terms.values.tolist() == [[0, "wave", "marked"], [0, "crest", "glossary"]]
    assert book.figures.drop(columns=["citations", "drawing"]).values.tolist() == [
        [0, str(tmp_path / "media/w.jpg"), "A wave.", "A curve", None]
    ]
    assert book.questions.text.tolist() == ["What moves?\nenergy\nrope"]


def test_external_entities_are_not_resolved(read_book, write_file):
    private = write_file("private.txt", "unpublished")
    doctype = f'<!DOCTYPE document [<!ENTITY other SYSTEM "{private.as_uri()}">]>'
    with pytest.raises(UserError, match="broken XML") as error:
        read_book("index.cnxml", doctype + MODULE.replace("timed", "&other;"))
    assert "unpublished" not in error.value.message


@pytest.mark.parametrize(
    "body",
    [
        '<p><span epub:type="pagebreak">3</span>Ice floats.<a epub:type="noteref">1</a></p>'
        '<aside epub:type="footnote">Mostly.</aside>',
        '<article class="post category-exam-questions"><p>Ice floats.</p></article>',
        "<p>You will be able to:</p><p><span>·&nbsp; </span>Say why</p><p>Ice floats.</p>",
    ],
    ids=["EPUB", "WordPress", "Word"],
)
def test_generator_specific_markup_is_ignored(read_book, body):
    assert read_book("ice.xhtml", f"<body>{body}</body>").topics.text.tolist() == ["Ice floats."]
