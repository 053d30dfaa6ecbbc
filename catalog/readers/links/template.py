"""Files for users to start from."""

from catalog.readers.links.sheets import zipped

HEADER = "Source,Target,Association\n"
LINKS = f"""{HEADER}\
my_db.my_schema.from_table,my_db.my_schema.to_table,core.DataSetDataFlow
my_db.my_schema.from_table.amount,my_db.my_schema.to_table.total,core.DirectionalDataFlow
"""
CLASS_HEADER = "core.externalId,core.name,core.description,core.reference,core.assignable\n"
CLASSES = {
    "core.Resource.csv": "warehouse,Warehouse,A connection to assign later,TRUE,TRUE\n",
    "core.DataSource.csv": """\
billing,billing,,,
warehouse/sales,sales,,TRUE,TRUE
""",
    "core.DataSet.csv": """\
billing/invoices,invoices,A table of the custom source,,
warehouse/sales/orders,orders,Stands for a table of another system,TRUE,TRUE
""",
    "core.DataElement.csv": """\
billing/invoices/total,total,,,
warehouse/sales/orders/amount,amount,,TRUE,TRUE
""",
}
BUNDLE_LINKS = f"""{HEADER}\
$resource,billing,core.ResourceParentChild
billing,billing/invoices,core.DataSourceParentChild
billing/invoices,billing/invoices/total,core.DataSetToDataElementParentship
warehouse,warehouse/sales,core.ResourceParentChild
warehouse/sales,warehouse/sales/orders,core.DataSourceParentChild
warehouse/sales/orders,warehouse/sales/orders/amount,core.DataSetToDataElementParentship
warehouse/sales/orders,billing/invoices,core.DataSetDataFlow
warehouse/sales/orders/amount,billing/invoices/total,core.DirectionalDataFlow
"""


def bundle_template() -> bytes:
    files = {name: CLASS_HEADER + rows for name, rows in CLASSES.items()}
    return zipped({name: x.encode() for name, x in (files | {"links.csv": BUNDLE_LINKS}).items()})
