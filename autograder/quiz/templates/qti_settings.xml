<?xml version="1.0" encoding="UTF-8"?>
{# By default Canvas shows the worked solutions to the first who finishes, while the rest work. #}
<quiz identifier="{{ ident }}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">
  <hide_results>always</hide_results>
</quiz>
