from dataclasses import replace

import hemicycle as hc

MARKUP = "<img src=x onerror=alert(1)>$a_"


def test_the_report_opens_cleanly_on_a_phone_and_names_stay_text(open_page, tmp_path):
    network = hc.simulate_regimes("split", nodes=18, periods=10, within=0.9, seed=1).network
    network = replace(network, labels=tuple(f"{MARKUP}{node}" for node in range(18)))
    fit = hc.HMTM().fit(network, seed=1, chains=2, warmup=20, draws=20)
    hc.report(fit, tmp_path / "report.html")
    page = open_page(tmp_path / "report.html", width=390)
    assert "A new regime began in 6" in page.inner_text("body")
    assert MARKUP in page.inner_text("body")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 5
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
