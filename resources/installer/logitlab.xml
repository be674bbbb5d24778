<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-logitlab">
    <comment>LogitLab project</comment>
    <icon name="logitlab"/>
    <glob pattern="*.logitlab"/>
  </mime-type>
</mime-info>
