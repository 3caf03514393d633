from running import surfdom


def test_doctor_says_how_to_get_a_missing_program():
    assert "MISSING" not in surfdom("doctor").stdout
    assert (
        "MISSING: install conda-forge's" in surfdom("doctor", status=1, env={"SURFDOM_APBS": "absent"}).stdout
    )
