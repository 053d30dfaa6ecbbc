from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0017_urgent_scripts"),
    ]

    operations = [
        migrations.CreateModel(
            name="SearchChange",
            fields=[
                ("dataset", models.BigIntegerField(primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="SearchMark",
            fields=[
                ("subject", models.TextField(primary_key=True, serialize=False)),
                ("last", models.BigIntegerField()),
                ("version", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="SearchBlock",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("term", models.TextField()),
                ("block", models.IntegerField()),
                ("bits", models.BinaryField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("term", "block"), name="search_term")
                ],
            },
        ),
    ]
